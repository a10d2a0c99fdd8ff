"""What a site and a plant share: a model, corrected by measured strengths."""

import datetime
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration import arithmetic, notes
from pulsecrete.calibration.device_values import SiteValues
from pulsecrete.calibration.file import (
    FORMAT_VERSION,
    CalibrationFile,
    CoreCheck,
    OpenedFile,
    write_calibration,
)
from pulsecrete.calibration.fit import Fit
from pulsecrete.calibration.results import Result, Results, at_trained_ages, refuse_implausible
from pulsecrete.calibration.seal import Label, sealed
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import CALIBRATED, EXTRAPOLATED, SCREENING, Estimates, screen
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.modelfile.notes import SIMULATED_MODEL
from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.places import REGION, region_key
from pulsecrete.core.readings import Readings
from pulsecrete.core.specimens import Converted, shape_factor
from pulsecrete.core.tasks.pulse import VELOCITY, Transmission
from pulsecrete.core.tasks.rebound import REBOUND

OUTLIER_DEVIATIONS = 3.0
_NOTICEABLE = 1.02
# A row has many site terms. Parts of this size need little memory, and numpy multiplies them on
# one thread, which on a busy computer is far quicker than waiting for a second.
ROWS_AT_ONCE = 768


class Calibration(ABC):
    """A `Site` or a `Plant`. Get one from `Model.calibrate` or `Model.load_site`.

    `basis` names the specimen whose strength an estimate is, and `record` is what `save` writes.
    """

    margins: ClassVar[str]  # how far it reaches, in words
    refusal: ClassVar[Template]  # of a result that the model refuses
    fit: Fit
    transmission = Transmission.DIRECT
    is_vouched = False  # whether its results are of concrete that the model would refuse

    def __init__(
        self, file: ModelFile, results: Results[Any], used: Sequence[Result], shape: str | None
    ) -> None:
        """It rests on the `used` results, and estimates for a `shape`, or for None for theirs."""
        self.file, self.results, self.used = file, results, used
        self.origin_notes: list[Note] = []  # on how it was opened
        self.label = Label(results.region, datetime.date.today())
        self._features = self._checked_features()
        refuse_implausible(file, used)

        model_basis = file.metadata.data.basis
        self._converted = self._convert(shape)
        self.basis = model_basis if shape else self._converted.shape
        self._model_specimen = self._converted.shape if shape_of(model_basis) else None
        if self.is_vouched:  # no factor is known between its specimens and the model's
            self._model_specimen = None
        self.shape_factor = 1.0  # from the model's strengths to those on that basis
        if self._model_specimen:
            self.shape_factor = shape_factor(model_basis, self._model_specimen)

        names = np.array(file.envelope.names)
        self._is_rebound = (names == REBOUND.name) & file.metadata.layout.takes_rebound
        self._is_velocity = (names == VELOCITY.name) & bool(file.metadata.site_prior.rebound_alone)
        # A row's tests choose its fit, so the cores neither mask them nor fill them in.
        is_test = self._is_rebound | self._is_velocity
        bare = np.where(is_test, np.nan, self._features)
        self._is_lacking = np.isnan(bare).all(axis=0) & ~is_test
        self._shared = np.where((bare == bare[0]).all(axis=0), bare[0], np.nan)

    def restore(self, opened: OpenedFile) -> None:
        """Take what its file says of it."""
        self.origin_notes += opened.notes
        self.label = opened.label or Label(self.results.region)

    def _convert(self, shape: str | None) -> Converted:
        return self.results.converted(self.used, shape)

    @property
    def stated(self) -> dict[str, float]:
        """What a row must state, beyond the model's inputs, to be of its concrete."""
        return {}

    @property
    @abstractmethod
    def values(self) -> SiteValues:
        """All that the arithmetic needs, here and on a device."""

    @property
    @abstractmethod
    def record(self) -> CalibrationFile: ...

    @classmethod
    @abstractmethod
    def mark_uncovered(cls, calibrations: Sequence[Self], estimates: Estimates, rows: Ints) -> None:
        """Say, in place, of some screening estimates that none of these covers them."""

    @property
    @abstractmethod
    def _outlier_note(self) -> Note | None:
        """For every estimate that outliers may have swayed."""

    @property
    def _outlier_deviations(self) -> float:
        return OUTLIER_DEVIATIONS

    @property
    def count(self) -> int:
        """Of the cores, or the batches, that stand behind an estimate."""
        return len(self.used)

    @property
    def covariance(self) -> Floats:
        """Of the site terms' coefficients: the doubt that its results leave."""
        return self.fit.posterior.covariance

    def _left_out(self) -> Iterator[tuple[float, float]]:
        return self.fit.left_out()

    @cached_property
    def checks(self) -> list[CoreCheck]:
        """Each result beside its estimate from the others."""
        return self._checked()

    def _checked(self) -> list[CoreCheck]:
        checks, furthest = [], self._outlier_deviations
        left_out = zip(self.used, self._left_out(), strict=True)
        for row, (result, (estimate, deviation)) in enumerate(left_out):
            strength = float(self._converted.strengths[row])
            is_outlier = bool(abs(np.log(strength / estimate)) > furthest * deviation)
            factor = float(self._converted.factors[row])
            checks.append(
                CoreCheck(result.location, factor, strength, estimate, is_outlier, result.element)
            )
        return checks

    @property
    def leave_one_out_mae_mpa(self) -> float:
        return float(np.abs(self._leave_one_out_errors).mean())

    @property
    def notes(self) -> list[Note]:
        found = [*self._converted.notes, *self._own_notes(), *self.results.exclusion_notes]
        return [*found, SIMULATED_MODEL()] if self.file.metadata.data.simulated else found

    @abstractmethod
    def _own_notes(self) -> list[Note]: ...

    @property
    def cautions(self) -> list[Note]:
        """How it was opened, its notes, and its outliers."""
        checked = zip(self.used, self.checks, strict=True)
        outliers = [(result.label, check) for result, check in checked if check.outlier]
        return [*self.origin_notes, *self.notes, *self._name_outliers(outliers)]

    @abstractmethod
    def _name_outliers(self, outliers: list[tuple[str, CoreCheck]]) -> list[Note]:
        """Each comes with its label."""

    @property
    def device_values(self) -> Floats:
        """The `site` that an embedded model takes."""
        return sealed(self.file.metadata, self.label, self.values.packed())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SITE.json, whole or not at all."""
        write_calibration(self.record, path)

    def covers(self, readings: Readings) -> Flags:
        """Which rows are of its region. With no region column, any is."""
        regions = readings.texts.get(REGION.name)
        if regions is None:
            return np.ones(readings.size, dtype=bool)
        own = region_key(self.results.region)
        spellings = {name for name in set(regions) if region_key(name) == own}
        return np.array([name in spellings for name in regions], dtype=bool)

    def mask_inputs(self, features: Floats) -> Floats:
        """The rows with just the inputs that its results have."""
        filled = self.file.envelope.fill_none(features)
        masked = arithmetic.mask_inputs(self.values, self.file.metadata, filled)
        return arithmetic.within_ages(self.values, self.file.metadata, masked)

    def estimate(
        self, readings: Readings, features: Floats, estimates: Estimates, rows: Ints
    ) -> None:
        """Calibrate, in place, those that it can of some screened rows of its region."""
        self.apply(features, estimates, rows[estimates.scored[rows]])

    def apply(self, features: Floats, estimates: Estimates, rows: Ints) -> None:
        """Replace, in place, the screening estimates of some rows."""
        self._apply(self.fit, features, estimates, rows)

    def _apply(self, fit: Fit, features: Floats, estimates: Estimates, rows: Ints) -> None:
        for start in range(0, len(rows), ROWS_AT_ONCE):
            self._apply_to_part(fit, features, estimates, rows[start : start + ROWS_AT_ONCE])

    def _apply_to_part(self, fit: Fit, features: Floats, estimates: Estimates, rows: Ints) -> None:
        found = self._calibrated(self.file.envelope.fill_none(features[rows]))
        estimates.strength_mpa[rows] = found.strength_mpa
        estimates.lower_mpa[rows] = found.lower_mpa
        estimates.upper_mpa[rows] = found.upper_mpa
        estimates.cores[rows] = self.count

        is_affected = found.effect_set_aside > _NOTICEABLE
        if is_affected.any():
            lacking = np.array(self.file.envelope.names)[self._is_lacking].tolist()
            estimates.add_note(rows[is_affected].tolist(), notes.INPUTS_SET_ASIDE(tuple(lacking)))
        if self._outlier_note:
            estimates.add_note(rows.tolist(), self._outlier_note)
        inside = (estimates.status[rows] == SCREENING) & found.is_within_reach
        for index, note in fit.reach.beyond(found.used, found.judged).items():
            estimates.add_note([int(rows[index])], replace(note, specimen=self._model_specimen))
        estimates.status[rows] = EXTRAPOLATED
        estimates.status[rows[inside]] = CALIBRATED

        # Only where the model gives no positive strength without the inputs that were set aside.
        lost = rows[np.isnan(found.strength_mpa)]
        estimates.refuse(lost)
        estimates.add_note(lost.tolist(), notes.NO_STRENGTH_FROM_CORES_INPUTS())

    def _calibrated(self, features: Floats) -> arithmetic.Calibrated:
        return arithmetic.calibrated(self.values, self.file.metadata, features, self._evaluate)

    def _evaluate(self, versions: Sequence[Floats]) -> list[list[Floats]]:
        """The model's outputs for each version of some rows. Most often, all are the same."""
        first = self.file.site_outputs(versions[0])
        others = (
            first
            if np.array_equal(rows, versions[0], equal_nan=True)
            else self.file.site_outputs(rows)
            for rows in versions[1:]
        )
        return [first, *others]

    def _checked_features(self) -> Floats:
        readings = Readings.from_rows([result.reading for result in self.used])
        features = readings.features(self.file.envelope.names)
        screened = screen(
            self.file, readings, at_trained_ages(self.file, features), self.is_vouched
        )
        if not screened.scored.all():
            row = int(screened.scored.argmin())
            raise InputError(self.refusal(self.used[row].label, tuple(screened.notes[row])))
        return self.file.envelope.fill_none(features)

    def _values_of(self, fits: Sequence[Fit], set_aside: str = "") -> SiteValues:
        """`set_aside` names the input that is not used on a row with both tests."""
        is_shared = ~np.isnan(self._shared)
        return SiteValues(
            cores=self.count,
            transmission=self.transmission,
            is_unusable=np.equal(self.file.envelope.names, set_aside),
            is_lacking=self._is_lacking,
            is_shared=is_shared,
            shared=np.where(is_shared, self._shared, 0),
            fits=tuple(fit.values(self.file.envelope.names) for fit in fits),
        )

    @property
    def _leave_one_out_errors(self) -> Floats:
        return np.array([c.left_out_estimate_mpa - c.strength_mpa for c in self.checks])

    def _shared_fields(self) -> dict[str, Any]:
        """Those of a `CalibrationFile`."""
        return {
            "format_version": FORMAT_VERSION,
            "model_checksum": self.file.metadata.checksum,
            "task": self.file.metadata.task,
            "basis": self.basis,
            "ranges": self.fit.reach.ranges,
            "margins": self.margins,
            "leave_one_out_mae_mpa": self.leave_one_out_mae_mpa,
            "leave_one_out_rmse_mpa": float(np.sqrt(np.mean(self._leave_one_out_errors**2))),
            "notes": tuple(map(Voice().sentence, self.notes)),
            "checks": tuple(self.checks),
            "label": self.label,
            "device_values": tuple(self.device_values.tolist()),
        }
