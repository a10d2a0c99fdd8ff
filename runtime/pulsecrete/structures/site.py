"""A model, calibrated to the cores of one region, read in one way."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pulsecrete.calibration.arithmetic import within_ages
from pulsecrete.calibration.base import Calibration
from pulsecrete.calibration.device_values import SiteValues
from pulsecrete.calibration.file import CoreCheck, opening_calibration
from pulsecrete.calibration.fit import LinearFit
from pulsecrete.calibration.reach import FACTOR_MARGIN
from pulsecrete.calibration.vouching import WIDENING, Vouching
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import AGE, MEASURED, shape_of
from pulsecrete.core.errors import CheckFailedError, InputError
from pulsecrete.core.estimates import Estimates, screen
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note
from pulsecrete.core.readings import IMPOSSIBLE, Readings
from pulsecrete.core.specimens import LIGHTWEIGHT_BASIS, Converted
from pulsecrete.core.tasks.carbonation import CARBONATED
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS, PULSE_TEST, REBOUND_TEST, IndirectTest
from pulsecrete.core.tasks.pulse import transmissions
from pulsecrete.structures import notes
from pulsecrete.structures.conventional import Conventional, conventional_results
from pulsecrete.structures.sitefile import SiteFile, StoredFieldwork, StoredResults, StoredSurvey
from pulsecrete.structures.survey.cores import Core, Cores, of_one_condition, readings_of
from pulsecrete.structures.survey.regions import Region

_LEAST_WITH_REBOUND = 2 / 3  # of the cores, for the places' rebound numbers to be used
_LEAST_WITH_VELOCITY = 1 / 2  # of the cores with rebound, for a place with both to use its velocity
_ONE_SHAPE = 0.2 + 1e-9  # the span of length/diameter ratios that EN 13791 takes for 1:1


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
    refusal = notes.CORE_REFUSED
    used: Sequence[Core]
    fit: LinearFit  # for a place with both tests

    def __init__(self, file: ModelFile, cores: Cores, region: Region | None = None) -> None:
        used = of_one_condition(cores.calibrating, file)
        if not used:
            raise InputError(f"There is no core with a {cores.transmission} reading.")
        self._vouching = Vouching(file, used)
        if obstacle := self._vouching.obstacle:
            raise InputError(obstacle)
        self.is_vouched = self._vouching.is_needed
        shape = None if self.is_vouched else shape_of(file.metadata.data.basis)
        super().__init__(file, cores, used, shape)
        self.cores, self.region, self.transmission = cores, region, cores.kind

        if self.is_vouched and AGE in file.envelope.names:
            # The model takes concrete of unknown age for mature, which young specimens are not.
            column = file.envelope.names.index(AGE)
            self._shared[column] = np.fmin.reduce(self._features[:, column])

        # Each test has a fit, which takes every core that has that test by it alone.
        self._readings = self._group_by_reading()
        self._by_velocity = self._by_rebound = self.fit = self._fitted(PULSE_TEST)
        if self._is_velocity.any():
            self._by_rebound = self._fitted(REBOUND_TEST)
        self._set_aside = self._test_to_set_aside()
        if self._set_aside is PULSE_TEST:
            self.fit = self._by_rebound
        elif self._is_rebound.any() and not self._set_aside:
            self.fit = self._fitted(*INDIRECT_TESTS)

    @classmethod
    def load(cls, file: ModelFile, path: str | os.PathLike[str], refit: bool) -> Self:
        with opening_calibration(file, path, refit) as (content, opened):
            stored = StoredFieldwork.of(content)
        cores = stored.cores
        region = stored.survey.region(cores.region, cores.rows) if stored.survey else None
        site = cls(file, cores, region)
        site.restore(opened)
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
        fits = [self._by_velocity]
        if self._is_rebound.any():
            fits.append(self._by_velocity if self._set_aside else self.fit)
        if self._is_velocity.any():
            fits.append(self._by_rebound)
        return self._values_of(fits, self._set_aside.column.name if self._set_aside else "")

    @property
    def covariance(self) -> Floats:
        if not self._is_velocity.any():
            return super().covariance
        covariance = np.zeros_like(self.fit.posterior.covariance)
        for fit in (self._by_velocity, self.fit, self._by_rebound):
            own = fit.own_terms, fit.own_terms
            covariance[own] = fit.posterior.covariance[own]
        return covariance

    def covers(self, readings: Readings) -> Flags:
        """A rebound number alone has no transmission, so a site of any covers it."""
        is_read_alike = transmissions(readings) == self.transmission
        if self._is_velocity.any():
            is_read_alike |= np.isnan(PULSE_TEST.values(readings))
        return super().covers(readings) & is_read_alike

    def reach_in(self, test: IndirectTest) -> tuple[float, float] | None:
        """The readings that the calibration reaches, if a core has the test."""
        fit = self._by_velocity if test == PULSE_TEST else self._by_rebound
        return fit.reach.ranges.get(test.column.name) if fit.has_test.any() else None

    def fits_for(self, features: Floats) -> list[tuple[LinearFit, Flags]]:
        """Each fit that some of the rows take, and which rows do."""
        has_rebound, has_both = self._has_rebound(features), self._has_both(features)
        fits = [self._by_velocity, self._by_rebound, self.fit]
        taken = [~has_rebound, has_rebound & ~has_both, has_both]
        return [(fit, rows) for fit, rows in zip(fits, taken, strict=True) if rows.any()]

    @property
    def stated(self) -> dict[str, float]:
        return self._vouching.stated

    def estimate(
        self, readings: Readings, features: Floats, estimates: Estimates, rows: Ints
    ) -> None:
        if self.is_vouched:
            is_alike = self._vouching.includes(readings)[rows]
            others, rows = rows[~is_alike], rows[is_alike]
            screened = others[estimates.scored[others]]
            estimates.add_note(screened.tolist(), notes.NOT_LIKE_SPECIMENS())
            admitted = within_ages(self.values, self.file.metadata, features[rows])
            estimates.put(rows, screen(self.file, readings.take(rows), admitted, is_vouched=True))
        super().estimate(readings, features, estimates, rows)

    def apply(self, features: Floats, estimates: Estimates, rows: Ints) -> None:
        for fit, takes_it in self.fits_for(features):
            own_rows = rows[takes_it[rows]]
            self._apply(fit, features, estimates, own_rows)
            if fit.has_test.any():
                estimates.withdraw_note(own_rows.data, CARBONATED.code)
            else:
                estimates.add_note(own_rows.tolist(), notes.NO_CORE_HAS(fit.tests[0].name))
        if self._set_aside:
            with_both = rows[self._has_both(features)[rows]].tolist()
            is_velocity = self._set_aside is PULSE_TEST
            note = notes.VELOCITY_SET_ASIDE if is_velocity else notes.REBOUND_SET_ASIDE
            estimates.add_note(with_both, note())

    @classmethod
    def mark_uncovered(cls, calibrations: Sequence[Self], estimates: Estimates, rows: Ints) -> None:
        covered = tuple((site.cores.region, site.cores.transmission) for site in calibrations)
        estimates.add_note(rows.tolist(), notes.NotCovered(covered))

    def velocity_for(self, strength_mpa: float) -> float:
        """The velocity in m/s from which the lower bound reaches a strength on `basis`.

        It lies within the specimens' velocities, and holds with the other inputs of any of them.
        Raises CheckFailedError if there is none.
        """
        names = self.file.envelope.names
        if not MEASURED.allows(np.array(strength_mpa)):
            raise InputError(IMPOSSIBLE("strength_mpa", strength_mpa, MEASURED.limits, "MPa"))
        own = readings_of(self.used, PULSE_TEST)
        if np.isnan(own).all() or PULSE_TEST.column.name not in names:
            raise InputError(notes.NO_VELOCITIES())
        velocities = np.arange(np.floor(np.nanmin(own)), np.ceil(np.nanmax(own)) + 1)
        is_velocity = np.equal(names, PULSE_TEST.column.name)
        others = np.where(is_velocity | self._is_rebound, np.nan, self._features)
        lower = np.full(len(velocities), np.inf)
        for inputs in {row.tobytes(): row for row in others}.values():
            rows = np.where(is_velocity, velocities[:, None], inputs)
            lower = np.minimum(lower, self._calibrated(rows).lower_mpa)
        falls_short = ~(lower >= strength_mpa)
        if falls_short[-1]:
            fastest, lower_mpa = float(velocities[-1]), float(lower[-1])
            raise CheckFailedError(notes.NOT_REACHED(strength_mpa, fastest, lower_mpa))
        return float(velocities[falls_short].max(initial=velocities[0] - 1) + 1)

    def curve_at_cores(self, fit: LinearFit) -> CurveAtCores:
        """At the cores that have the fit's test, of which there must be some."""
        found = self._calibrated(fit.features[fit.own_results])
        _, terms, noise = self.file.site_outputs(self.mask_inputs(found.used))
        level = fit.posterior.deviation(terms, np.zeros(len(terms)))
        return CurveAtCores(
            strength_mpa=found.strength_mpa,
            level_sd=float(np.sqrt(np.mean(level**2))),
            scatter=float(np.sqrt(fit.posterior.noise_ratio * np.mean(noise**2))),
        )

    def _convert(self, shape: str | None) -> Converted:
        """Lightweight specimens stay as they were crushed, but for a laboratory's own factors."""
        converted = super()._convert(shape)
        if not self._vouching.is_lightweight:
            return converted
        by_rule = converted.factors[[core.factor is None for core in self.used]]
        if (by_rule == 1).all():
            return converted._replace(shape=f"{LIGHTWEIGHT_BASIS} {converted.shape}")
        ratios = [core.specimen.ratio or np.nan for core in self.used]
        if len(by_rule) < len(ratios) or not np.ptp(ratios) <= _ONE_SHAPE:
            raise InputError(notes.LIGHTWEIGHT_SHAPES())
        measured = np.array([core.measured_mpa for core in self.used])
        basis = f"{LIGHTWEIGHT_BASIS} specimen of length/diameter {np.mean(ratios):.1f}"
        return Converted(basis, np.ones(len(measured)), measured, ())

    def _own_notes(self) -> list[Note]:
        found: list[Note] = [notes.SPECIMENS_LEAD(self.basis)] if self.is_vouched else []
        if self.file.task.is_lightweight and (self._converted.factors != 1).any():
            found.append(notes.LIGHTWEIGHT_FACTOR())
        if len(self.used) < len(self.cores.calibrating):
            damaged = (core.label for core in self.cores.calibrating if core not in self.used)
            strength = self.cores.practice.wording.strength
            found.append(notes.DAMAGED_CORES_SET_ASIDE(tuple(damaged), strength))
        return found

    @cached_property
    def _outlier_note(self) -> Note | None:
        has_outlier = any(check.outlier for check in self.checks)
        return notes.RESTS_ON_OUTLIER() if has_outlier else None

    def _name_outliers(self, outliers: list[tuple[str, CoreCheck]]) -> list[Note]:
        return [notes.OUTLYING_CORES(tuple(label for label, _ in outliers))] if outliers else []

    def _left_out(self) -> Iterator[tuple[float, float]]:
        """Each core is checked by the fit that its own place takes."""
        found = np.empty((len(self.used), 2))
        for fit, takes_it in self.fits_for(self._pooled_features):
            found[takes_it] = np.array(list(fit.left_out()))[takes_it]
        return ((estimate, deviation) for estimate, deviation in found.tolist())

    def _has_rebound(self, features: Floats) -> Flags:
        return np.isfinite(features[:, self._is_rebound]).sum(axis=1) > 0

    def _has_both(self, features: Floats) -> Flags:
        return self._has_rebound(features) & ~np.isnan(features[:, self._is_velocity]).any(axis=1)

    @cached_property
    def _pooled_features(self) -> Floats:
        """The cores' inputs, with one rebound number for those that are one result."""
        features = self._features.copy()
        for index in np.flatnonzero(self._is_rebound):
            features[:, index] = self._readings.to_rows(self._readings.mean(features[:, index]))
        return features

    def _test_to_set_aside(self) -> IndirectTest | None:
        """At places with both tests, one that too few cores have."""
        if not self._is_rebound.any():
            return None
        with_velocity = len(self._by_velocity.own_results)
        with_rebound, with_both = (
            self._readings.any(has(self._pooled_features)).sum()
            for has in (self._has_rebound, self._has_both)
        )
        if with_velocity < _LEAST_WITH_VELOCITY * with_rebound:
            return PULSE_TEST
        return None if with_both / with_velocity >= _LEAST_WITH_REBOUND else REBOUND_TEST

    def _fitted(self, *tests: IndirectTest) -> LinearFit:
        """A region is one concrete, so a mix unlike the cores' is out of reach too."""
        task, features = self.file.task, self._pooled_features
        if len(tests) == 1:
            is_other = self._is_rebound if PULSE_TEST in tests else self._is_velocity
            features = np.where(self._has_both(features)[:, None] & is_other, np.nan, features)
        checked: tuple[str, ...] = ()
        if task.indirect_tests:
            test = tests[0] if task.takes(tests[0]) else task.main_test
            checked = (test.column.name, *task.mix.inputs)
        strengths = self._converted.strengths
        checked += self._vouching.checked
        widening = WIDENING if self.is_vouched else None
        return LinearFit(self.file, checked, features, strengths, self._readings, tests, widening)

    def _group_by_reading(self) -> Groups:
        """Cores that share a place and a reading are one result."""
        if not self.file.task.indirect_tests:
            return Groups(np.arange(len(self.used)), len(self.used))
        return Groups.of_keys((core.place.key, *sorted(core.inputs.items())) for core in self.used)
