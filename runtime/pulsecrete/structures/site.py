"""A model, calibrated to the cores of one region, read in one way."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pulsecrete.calibration.base import Calibration
from pulsecrete.calibration.device_values import SiteValues
from pulsecrete.calibration.file import opening_calibration
from pulsecrete.calibration.fit import LinearFit
from pulsecrete.calibration.reach import FACTOR_MARGIN
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import Estimates
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.carbonation import CARBONATED
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import transmissions
from pulsecrete.structures.conventional import Conventional, conventional_results
from pulsecrete.structures.sitefile import SiteFile, StoredFieldwork, StoredResults, StoredSurvey
from pulsecrete.structures.survey.cores import Core, Cores
from pulsecrete.structures.survey.regions import Region

_LEAST_WITH_REBOUND = 2 / 3  # of the cores, for the places' rebound numbers to be used


LIGHTWEIGHT_FACTOR = Template(
    "lightweight_factor",
    "",
    "the cores were converted by a factor for normal-weight concrete, and this is light",
)
CORE_REFUSED = Template(
    "core_refused", "core reasons", "the core at {core} is refused: {reasons:joined}"
)


class NotCovered(Note, frozen=True):
    code = "not_covered"
    calibrated: tuple[tuple[str, str], ...]  # each site's region and transmission

    def finding(self, voice: Voice) -> str:
        sites = " or ".join(
            f"{f'region {region!r}' if region else 'no named region'}, {transmission}"
            for region, transmission in self.calibrated
        )
        return (
            f"not calibrated, as the cores are of another region or kind of transmission ({sites})"
        )

    def advice(self, voice: Voice) -> str:
        return "calibrate this one with cores of its own"


REBOUND_SET_ASIDE = Template(
    "rebound_set_aside",
    "",
    "the rebound number is not used, as fewer than two thirds of the cores have one",
    advice="give it for the cores too",
)
OUTLYING_CORES = Template(
    "outlying_cores",
    "places",
    "the core at {places:list} is an outlier to the model, and is kept",
    advice="check it",
)
RESTS_ON_OUTLIER = Template(
    "rests_on_outlier", "", "one of the cores behind it is an outlier", advice="check that core"
)
DAMAGED_CORES_SET_ASIDE = Template(
    "damaged_cores_set_aside",
    "places strength",
    "the damaged concrete at {places:list} does not calibrate the model, and its cores count for "
    "the {strength}",
)


class CurveAtCores(NamedTuple):
    """A calibration at its own cores. The deviations are of log strength, as root mean squares."""

    strength_mpa: Floats  # the calibrated estimates
    level_sd: float  # of those estimates
    scatter: float  # of strengths about them


class Site(Calibration):
    """`record` also holds the cores and the conventional results."""

    margins = (
        f"the cores' span, plus {PULSE_TEST.margin:g} m/s in {PULSE_TEST.name} and a factor of "
        f"{FACTOR_MARGIN:g} in the others, at each end"
    )
    refusal, outliers = CORE_REFUSED, OUTLYING_CORES
    used: Sequence[Core]

    def __init__(self, file: ModelFile, cores: Cores, region: Region | None = None) -> None:
        # If all are damaged they are kept, so that the refusal names the damage.
        used = cores.undamaged(file.envelope.names) or cores.calibrating
        if not used:
            raise InputError(f"There is no core with a {cores.transmission} reading.")
        super().__init__(file, cores, used, shape_of(file.metadata.data.basis))
        self.cores, self.region, self.transmission = cores, region, cores.kind

        # Places that have no rebound number take a fit that leaves out the cores' numbers.
        self._readings = self._group_by_reading()
        self.fit = self._fit_without_rebound = self._fitted(self._without_rebound, False)
        rebound = self._readings.mean(np.array([core.rebound for core in used], dtype=float))
        have_enough = np.mean(~np.isnan(rebound)) >= _LEAST_WITH_REBOUND
        self._uses_rebound = bool(self._is_rebound.any() and have_enough)
        if self._uses_rebound:
            of_cores = self._readings.to_rows(rebound)[:, None]
            self.fit = self._fitted(np.where(self._is_rebound, of_cores, self._features), True)

    @classmethod
    def load(cls, file: ModelFile, path: str | os.PathLike[str], refit: bool) -> Self:
        with opening_calibration(file, path, refit) as (content, origin_notes):
            stored = StoredFieldwork.of(content)
        cores = stored.cores
        region = stored.survey.region(cores.region, cores.rows) if stored.survey else None
        site = cls(file, cores, region)
        site.origin_notes += origin_notes
        return site

    @cached_property
    def conventional(self) -> Conventional:
        return conventional_results(self.file.task, self.cores, self.region)

    @cached_property
    def record(self) -> SiteFile:
        return SiteFile(
            **self._shared_fields(),
            conventional=StoredResults.of(self.conventional),
            cores=self.cores,
            survey=StoredSurvey.of(self.region) if self.region else None,
        )

    @cached_property
    def values(self) -> SiteValues:
        fits = [self._fit_without_rebound, self.fit] if self._is_rebound.any() else [self.fit]
        return self._values_of(fits, (), self._uses_rebound)

    def covers(self, readings: Readings) -> Flags:
        return super().covers(readings) & (transmissions(readings) == self.transmission)

    def apply(self, features: Floats, estimates: Estimates, rows: Ints) -> None:
        has_rebound = ~np.isnan(features[:, self._is_rebound][rows]).all(axis=1)
        estimates.withdraw_note(rows.tolist(), CARBONATED.code)
        if self._uses_rebound:
            self._apply(self.fit, features, estimates, rows[has_rebound])
            self._apply(self._fit_without_rebound, features, estimates, rows[~has_rebound])
        else:
            self._apply(self.fit, features, estimates, rows)
            estimates.add_note(rows[has_rebound].tolist(), REBOUND_SET_ASIDE())

    @classmethod
    def mark_uncovered(cls, calibrations: Sequence[Self], estimates: Estimates, rows: Ints) -> None:
        covered = tuple((site.cores.region, site.cores.transmission) for site in calibrations)
        estimates.add_note(rows.tolist(), NotCovered(covered))

    def curve_at_cores(self, with_rebound: bool) -> CurveAtCores:
        """For readings that have a rebound number, or that have none."""
        fit = self.fit if with_rebound else self._fit_without_rebound
        features = self._features if with_rebound else self._without_rebound
        one_each = self._readings.last_row(np.ones(len(self.used), dtype=bool))
        found = self._calibrated(features[one_each])
        _, terms, noise = self.file.site_outputs(found.used)
        level = fit.posterior.deviation(terms, np.zeros(len(terms)))
        return CurveAtCores(
            strength_mpa=found.strength_mpa,
            level_sd=float(np.sqrt(np.mean(level**2))),
            scatter=float(np.sqrt(fit.posterior.noise_ratio * np.mean(noise**2))),
        )

    def _own_notes(self) -> list[Note]:
        found: list[Note] = []
        if self.file.task.is_lightweight and (self._converted.factors != 1).any():
            found.append(LIGHTWEIGHT_FACTOR())
        if len(self.used) < len(self.cores.calibrating):
            damaged = (core.label for core in self.cores.calibrating if core not in self.used)
            strength = self.cores.practice.wording.strength
            found.append(DAMAGED_CORES_SET_ASIDE(tuple(damaged), strength))
        return found

    @cached_property
    def _outlier_note(self) -> Note | None:
        has_outlier = any(check.outlier for check in self.checks)
        return RESTS_ON_OUTLIER() if has_outlier else None

    def _fitted(self, features: Floats, with_rebound: bool) -> LinearFit:
        """A region is one concrete, so a mix unlike the cores' is out of reach too."""
        task, strengths = self.file.task, self._converted.strengths
        checked = (task.main_test.column.name, *task.mix.inputs) if task.indirect_tests else ()
        return LinearFit(self.file, checked, features, strengths, self._readings, with_rebound)

    def _group_by_reading(self) -> Groups:
        """Cores that share a place and a reading are one result."""
        if not self.file.task.indirect_tests:
            return Groups(np.arange(len(self.used)), len(self.used))
        numbers: dict[tuple[object, ...], int] = {}
        keys = [(core.place.key, *sorted(core.inputs.items())) for core in self.used]
        of_row = [numbers.setdefault(key, len(numbers)) for key in keys]
        return Groups(np.array(of_row), len(numbers))
