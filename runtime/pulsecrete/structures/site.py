"""A model, calibrated to one site's cores, or to a plant's batches."""

import os
from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration import arithmetic, notes
from pulsecrete.calibration.device_values import SiteValues, marks
from pulsecrete.calibration.fit import Fit
from pulsecrete.calibration.plausibility import refuse_implausible
from pulsecrete.calibration.reach import MARGINS, PLANT_MARGINS
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import CALIBRATED, EXTRAPOLATED, SCREENING, Estimates, screen
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.modelfile.notes import SIMULATED_MODEL
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.places import REGION, region_key
from pulsecrete.core.readings import Readings
from pulsecrete.core.specimens import shape_factor
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.pulse import transmissions
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.core.tasks.task import takes_velocity
from pulsecrete.plants import notes as plant_notes
from pulsecrete.plants.batch_sheets import (
    ages_left_out,
    at_known_ages,
    group_batches,
    result_label,
)
from pulsecrete.plants.fit import PlantFit
from pulsecrete.structures.conventional import Conventional, conventional_results
from pulsecrete.structures.sitefile import (
    FORMAT_VERSION,
    CoreCheck,
    SiteFile,
    StoredResults,
    StoredSurvey,
    write_site_file,
)
from pulsecrete.structures.survey.cores import Core, Cores
from pulsecrete.structures.survey.regions import Region

_OUTLIER_DEVIATIONS = 3.0
_FALSE_ALARMS = 0.05  # the chance of one among all of a plant's results, however many they are
_SWAYING_SHARE = 0.05  # of a plant's results: fewer outliers hardly move its estimates
_NOTICEABLE = 1.02
_LEAST_WITH_REBOUND = 2 / 3  # of the cores, for the places' rebound numbers to be used
# A row has many site terms. Parts of this size need little memory, and numpy multiplies them on
# one thread, which on a busy computer is far quicker than waiting for a second.
ROWS_AT_ONCE = 768


class CurveAtCores(NamedTuple):
    """A calibration at its own cores. The deviations are of log strength, as root mean squares."""

    strength_mpa: Floats  # the calibrated estimates
    level_sd: float  # of those estimates
    scatter: float  # of strengths about them


class Site:
    """A calibration. Get one from `Model.calibrate` or `Model.load_site`.

    `record` holds the cores, the leave-one-out error and the conventional results. A plant's
    results stand where cores do. `basis` names the specimen whose strength an estimate is.
    """

    def __init__(
        self, file: ModelFile, task: Task, cores: Cores, region: Region | None = None
    ) -> None:
        self.file, self.task, self.cores, self.region = file, task, cores, region
        self.origin_notes: list[Note] = []  # on how it was opened
        is_plant, model_basis = task.has_mix_amounts, file.metadata.data.basis
        # If all are damaged they stay, so that their refusal says why.
        undamaged = cores.undamaged(file.envelope.names) or cores.calibrating
        rows = at_known_ages(file, undamaged) if is_plant else undamaged
        self.used = rows  # the cores or the results that it rests on
        if not rows:
            noun = "batch" if is_plant else "core"
            raise InputError(f"There is no {noun} with a {cores.transmission} reading.")
        features = self._core_features(rows)
        refuse_implausible(file, rows)
        model_shape = shape_of(model_basis)
        takes_own_shape = is_plant or not model_shape
        self._converted = cores.converted(rows, None if takes_own_shape else model_shape)
        shape = self._converted.shape
        self.basis = shape if takes_own_shape else model_basis
        self._model_specimen = shape if model_shape else None  # of its uncalibrated estimates
        # From the model's strengths to those on that basis.
        self.shape_factor = shape_factor(model_basis, shape) if model_shape else 1.0
        strengths = self._converted.strengths
        self._is_rebound = np.array(file.envelope.names) == REBOUND.name
        self._is_rebound &= task.takes_rebound
        bare = np.where(self._is_rebound, np.nan, features)
        self._unknown_to_all = np.isnan(bare).all(axis=0) & ~self._is_rebound
        self._shared = np.where((bare == bare[0]).all(axis=0), bare[0], np.nan)

        self.plant: PlantFit | None = None
        self.with_rebound: Fit | None = None
        self.without_rebound: Fit | PlantFit
        if is_plant:
            batches = group_batches(
                rows, features[:, np.isin(file.envelope.names, task.mix.inputs)]
            )
            self.plant = PlantFit(file, task, features, strengths, batches, self.shape_factor)
            self.without_rebound = self.plant
        else:
            self.without_rebound, self.with_rebound = self._fits_of_cores(bare, strengths)
        self._fullest = self.with_rebound or self.without_rebound
        self.posterior, self.reach = self._fullest.posterior, self._fullest.reach
        self.quantiles = self._fullest.quantiles

    def _fits_of_cores(self, bare: Floats, strengths: Floats) -> tuple[Fit, Fit | None]:
        """A place without a rebound number needs to know what the cores say without theirs."""
        file, task, results = self.file, self.task, _group_by_reading(self.used, self.task)
        without = Fit(file, task, bare, strengths, results, with_rebound=False)
        rebound = results.mean(np.array([core.rebound for core in self.used], dtype=float))
        if not self._is_rebound.any() or np.mean(~np.isnan(rebound)) < _LEAST_WITH_REBOUND:
            return without, None
        features = np.where(self._is_rebound, results.to_rows(rebound)[:, None], bare)
        return without, Fit(file, task, features, strengths, results, with_rebound=True)

    @cached_property
    def checks(self) -> list[CoreCheck]:
        """Each core beside its estimate from the other results."""
        checks, furthest = [], _OUTLIER_DEVIATIONS
        if self.plant:
            furthest = max(furthest, -NormalDist().inv_cdf(_FALSE_ALARMS / 2 / len(self.used)))
        left_out = zip(self.used, self._fullest.left_out(), strict=True)
        for row, (core, (estimate, deviation)) in enumerate(left_out):
            strength = float(self._converted.strengths[row])
            is_outlier = abs(np.log(strength / estimate)) > furthest * deviation
            factor = float(self._converted.factors[row])
            checks.append(
                CoreCheck(core.location, factor, strength, estimate, bool(is_outlier), core.element)
            )
        return checks

    @property
    def _leave_one_out_errors(self) -> Floats:
        return np.array([c.left_out_estimate_mpa - c.strength_mpa for c in self.checks])

    @property
    def leave_one_out_mae_mpa(self) -> float:
        return float(np.abs(self._leave_one_out_errors).mean())

    @property
    def notes(self) -> list[Note]:
        found = list(self._converted.notes)
        if self.task.is_lightweight and (self._converted.factors != 1).any():
            found.append(notes.LIGHTWEIGHT_FACTOR())
        if self.plant:
            found += ages_left_out(self.cores.rows, self.used)
        elif damaged := [core for core in self.cores.calibrating if core not in self.used]:
            found.append(notes.DAMAGED_CORES_SET_ASIDE(tuple(core.place.label for core in damaged)))
        found += self.cores.exclusion_notes
        if self.file.metadata.data.simulated:
            found.append(SIMULATED_MODEL())
        return found

    @property
    def cautions(self) -> list[Note]:
        """How it was opened, its notes, and its outliers."""
        outliers = [
            core for core, check in zip(self.used, self.checks, strict=True) if check.outlier
        ]
        found = [*self.origin_notes, *self.notes]
        if outliers and self.plant:
            found.append(plant_notes.OUTLYING_RESULTS(tuple(map(result_label, outliers))))
        elif outliers:
            found.append(notes.OUTLYING_CORES(tuple(core.place.label for core in outliers)))
        return found

    @cached_property
    def _outlier_note(self) -> Note | None:
        """For every estimate that outliers may have swayed."""
        share = np.mean([check.outlier for check in self.checks])
        if self.plant:
            return plant_notes.RESTS_ON_OUTLYING_BATCH() if share >= _SWAYING_SHARE else None
        return notes.RESTS_ON_OUTLIER() if share else None

    @cached_property
    def conventional(self) -> Conventional:
        return conventional_results(self.task, self.cores, self.region)

    @cached_property
    def record(self) -> SiteFile:
        errors = self._leave_one_out_errors
        return SiteFile(
            format_version=FORMAT_VERSION,
            model_checksum=self.file.metadata.checksum,
            task=self.file.metadata.task,
            basis=self.basis,
            ranges=self.reach.ranges,
            margins=PLANT_MARGINS if self.plant else MARGINS,
            leave_one_out_mae_mpa=self.leave_one_out_mae_mpa,
            leave_one_out_rmse_mpa=float(np.sqrt(np.mean(errors**2))),
            notes=tuple(map(Voice().sentence, self.notes)),
            checks=tuple(self.checks),
            conventional=StoredResults.of(self.conventional),
            device_values=tuple(self.device_values.tolist()),
            cores=self.cores,
            survey=StoredSurvey.of(self.region) if self.region else None,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SITE.json, whole or not at all."""
        write_site_file(self.record, path)

    def covers(self, readings: Readings) -> Flags:
        """Which rows are of the cores' region and transmission. With no region column, any is."""
        covered = transmissions(readings) == self.cores.kind
        regions = readings.texts.get(REGION.name)
        if regions is None:
            return covered
        own = region_key(self.cores.region)
        spellings = {name for name in set(regions) if region_key(name) == own}
        return covered & np.array([name in spellings for name in regions], dtype=bool)

    @cached_property
    def values(self) -> SiteValues:
        """All that the arithmetic needs, here and on a device."""
        first_marks, last_mark = marks(self.file.metadata)
        is_shared = ~np.isnan(self._shared)
        fits = [self.without_rebound]
        if self._is_rebound.any():
            fits.append(self._fullest)
        return SiteValues(
            first_marks=first_marks,
            cores=len(self.used),
            transmission=self.cores.kind,
            is_unusable=self._is_rebound & (self.with_rebound is None),
            is_lacking=self._unknown_to_all,
            is_shared=is_shared,
            shared=np.where(is_shared, self._shared, 0),
            fits=tuple(fit.values(self.file.envelope.names) for fit in fits),
            drifts=(self.plant.process.values(),) if self.plant else (),
            last_mark=last_mark,
        )

    @property
    def device_values(self) -> Floats:
        """The `site` that an embedded model takes."""
        return self.values.packed(self.file.metadata)

    def like_the_cores(self, features: Floats) -> Floats:
        """The rows with just the inputs that the cores have."""
        return arithmetic.like_the_cores(self.values, self.file.envelope.fill_none(features))

    def apply(self, features: Floats, estimates: Estimates, rows: Ints) -> None:
        """Replace, in place, the screening estimates of some rows."""
        has_rebound = ~np.isnan(features[:, self._is_rebound][rows]).all(axis=1)
        if self.with_rebound:
            self._apply(self.with_rebound, features, estimates, rows[has_rebound])
            self._apply(self.without_rebound, features, estimates, rows[~has_rebound])
        else:
            self._apply(self.without_rebound, features, estimates, rows)
            estimates.add_note(rows[has_rebound].tolist(), notes.REBOUND_SET_ASIDE())

    def _apply(
        self, fit: Fit | PlantFit, features: Floats, estimates: Estimates, rows: Ints
    ) -> None:
        for start in range(0, len(rows), ROWS_AT_ONCE):
            self._apply_to_part(fit, features, estimates, rows[start : start + ROWS_AT_ONCE])

    def _apply_to_part(
        self, fit: Fit | PlantFit, features: Floats, estimates: Estimates, rows: Ints
    ) -> None:
        filled = self.file.envelope.fill_none(features[rows])
        found = arithmetic.calibrated(self.values, self.file.metadata, filled, self._evaluate)
        estimates.strength_mpa[rows] = found.strength_mpa
        estimates.lower_mpa[rows] = found.lower_mpa
        estimates.upper_mpa[rows] = found.upper_mpa
        estimates.cores[rows] = self.values.cores

        effect = found.effect_set_aside
        if (effect > _NOTICEABLE).any():
            lacking = np.array(self.file.envelope.names)[self._unknown_to_all].tolist()
            estimates.add_note(
                rows[effect > _NOTICEABLE].tolist(), notes.INPUTS_SET_ASIDE(tuple(lacking))
            )
        if self._outlier_note:
            estimates.add_note(rows.tolist(), self._outlier_note)
        inside = (estimates.status[rows] == SCREENING) & found.is_within_reach
        for index, note in fit.reach.beyond(found.used, found.estimate).items():
            estimates.add_note([int(rows[index])], replace(note, specimen=self._model_specimen))
        estimates.status[rows] = EXTRAPOLATED
        estimates.status[rows[inside]] = CALIBRATED
        # Only where the model gives no positive strength without the inputs that were set aside.
        lost = rows[np.isnan(found.strength_mpa)]
        estimates.refuse(lost)
        estimates.add_note(lost.tolist(), notes.NO_STRENGTH_FROM_CORES_INPUTS())

    def curve_at_cores(self, with_rebound: bool) -> CurveAtCores:
        """For readings that have a rebound number, or that have none."""
        fit = self._fullest if with_rebound else self.without_rebound
        every_core = np.ones(len(self.used), dtype=bool)
        one_each = _group_by_reading(self.used, self.task).last_row(every_core)
        features = self._core_features(self.used)[one_each]
        if not with_rebound:
            features[:, self._is_rebound] = np.nan
        found = arithmetic.calibrated(self.values, self.file.metadata, features, self._evaluate)
        _, terms, noise = self.file.site_outputs(found.used)
        level = fit.posterior.deviation(terms, np.zeros(len(terms)))
        return CurveAtCores(
            strength_mpa=found.strength_mpa,
            level_sd=float(np.sqrt(np.mean(level**2))),
            scatter=float(np.sqrt(fit.posterior.noise_ratio * np.mean(noise**2))),
        )

    def _evaluate(self, versions: Sequence[Floats]) -> list[list[Floats]]:
        """The model's outputs for each version of some rows. Most often, all are the same."""
        first = self.file.site_outputs(versions[0])
        if all(np.array_equal(rows, versions[0], equal_nan=True) for rows in versions[1:]):
            return [first] * len(versions)
        return [first, *map(self.file.site_outputs, versions[1:])]

    def _core_features(self, cores: Sequence[Core]) -> Floats:
        readings = Readings.from_rows([core.reading for core in cores])
        features = readings.features(self.file.envelope.names)
        screened = screen(self.file, readings, features)
        if not screened.scored.all():
            row = int(screened.scored.argmin())
            reasons = tuple(screened.notes[row])
            if self.task.has_mix_amounts:
                raise InputError(plant_notes.UNUSABLE_RESULT(result_label(cores[row]), reasons))
            raise InputError(notes.CORE_REFUSED(cores[row].place.label, reasons))
        return self.file.envelope.fill_none(features)


def _group_by_reading(cores: Sequence[Core], task: Task) -> Groups:
    """Cores that share a place and a reading are one result."""
    if not takes_velocity(task):
        return Groups(np.arange(len(cores)), len(cores))
    numbers: dict[tuple[object, ...], int] = {}
    keys = [(core.place.key, *sorted(core.inputs.items())) for core in cores]
    of_row = [numbers.setdefault(key, len(numbers)) for key in keys]
    return Groups(np.array(of_row), len(numbers))
