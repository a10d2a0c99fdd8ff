"""A model of mixes, calibrated to a plant's batches."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from statistics import NormalDist
from typing import Self

import msgspec
import numpy as np

from pulsecrete.calibration.base import OUTLIER_DEVIATIONS, Calibration
from pulsecrete.calibration.covariance import Observations
from pulsecrete.calibration.device_values import SiteValues
from pulsecrete.calibration.drift import coordinates_of
from pulsecrete.calibration.file import CalibrationFile, CoreCheck, opening_calibration
from pulsecrete.calibration.fit import Fit
from pulsecrete.calibration.posterior import Posterior, Updater
from pulsecrete.calibration.process import BatchEvidence, Process
from pulsecrete.calibration.reach import FACTOR_MARGIN
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.columns import AGE, age
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import Estimates
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.modelfile.site_layout import SiteLayout
from pulsecrete.core.modelfile.site_prior import SitePrior
from pulsecrete.core.notes import Note
from pulsecrete.plants import notes
from pulsecrete.plants.batches import Batches, BatchResult, group_batches
from pulsecrete.plants.history import (
    FEWEST_BATCHES,
    FEWEST_UNDATED,
    Change,
    PastResult,
    batch_dates,
    batch_times,
)
from pulsecrete.plants.level import Level, find_level
from pulsecrete.plants.reach import reach_of
from pulsecrete.plants.slips import mistyped_results, pasted_lines

_FALSE_ALARMS = 0.05  # the chance of one among all of its results, however many they are
_SWAYING_SHARE = 0.05  # of its results: fewer outliers hardly move its estimates
_NO_SCATTER_DEVIATIONS = 4.0  # a result that is further off tells nothing of the usual scatter
_OWN_TAIL = 0.04  # a little under 5%, as the next batches differ from past ones more than those do
_LEAST_OWN_Z = 1.0
_PRIOR_BATCHES = 100  # what other plants' tails are worth


class PlantFit(Fit):
    """It answers on the basis of the plant's own `strengths`, and for the latest of `times`.

    `shape_factor` takes the model's strengths to that basis.
    """

    def __init__(
        self,
        file: ModelFile,
        features: Floats,
        strengths: Floats,
        batches: Groups,
        shape_factor: float,
        times: Ints | None,
    ) -> None:
        prior, layout = file.metadata.site_prior, file.metadata.layout
        self.features, self.strengths = features, strengths
        self._shape_factor = shape_factor
        estimate, terms, noise = file.site_outputs(features)
        self._estimate = estimate * shape_factor
        coordinates = coordinates_of(layout.coordinates, file.envelope.names, features)
        residuals = np.log(strengths / self._estimate)
        results = Observations(terms, coordinates, residuals, noise, estimate, batches)
        self.process, self.level = _at_todays_level(prior, layout, results, times)
        mean, covariance, noise_ratio = self.process.posterior
        mean, covariance = mean.copy(), covariance.copy()
        mean[0] += np.log(shape_factor)  # the first site term is 1
        covariance[0, 0] += self.level.variance
        self.posterior = Posterior(mean, covariance, noise_ratio)
        today, self._deviations = self.process.left_out()
        self._left_out = today + batches.to_rows(self.level.by_batch)
        scores = (residuals - self._left_out) / self._deviations
        self.quantiles = _blended_quantiles(
            Updater(prior).quantiles(batches.count), scores, batches
        )
        self.reach = reach_of(file, features, shape_factor)

    def left_out(self) -> Iterator[tuple[float, float]]:
        """Each result's estimate from the other batches, and the deviation of its logarithm."""
        estimates = self._estimate * np.exp(self._left_out)
        return zip(estimates.tolist(), self._deviations.tolist(), strict=True)


def _at_todays_level(
    prior: SitePrior, layout: SiteLayout, results: Observations, times: Ints | None
) -> tuple[Process, Level]:
    """The process of the results as they would be today, and how far each has been moved."""
    process, batches = Process(prior, layout, results), results.batches
    if times is None or batches.count < FEWEST_BATCHES:
        return process, Level.steady(batches.count)
    level = find_level(_evidence(process, results.residuals, batches), times)
    if level.steps:  # the first fit took them for scatter
        moved = results.residuals - batches.to_rows(level.by_batch)
        process = Process(prior, layout, results._replace(residuals=moved))
        level = find_level(_evidence(process, moved, batches).plus(level.by_batch), times)
    process.refit(results.residuals - batches.to_rows(level.by_batch))
    return process, level


def _evidence(process: Process, residuals: Floats, batches: Groups) -> BatchEvidence:
    """Refits the process without its outliers, whose scatter would hide a step."""
    expected, deviations = process.left_out()
    errors = residuals - expected
    excess = np.where(np.abs(errors) > _NO_SCATTER_DEVIATIONS * deviations, errors, 0)
    if excess.any():
        process.refit(residuals - excess)
    return process.batch_evidence().plus(batches.mean(excess))


def _blended_quantiles(
    usual: tuple[float, float], scores: Floats, batches: Groups
) -> tuple[float, float]:
    """The bounds' multipliers: other plants' at first, and then more and more the plant's own."""
    low, high = np.quantile(scores, (_OWN_TAIL, 1 - _OWN_TAIL))
    own = np.array([min(low, -_LEAST_OWN_Z), max(high, _LEAST_OWN_Z)])
    weight = max(batches.count - 1 / _OWN_TAIL, 0)  # fewer batches have no such tail to show
    lower, upper = (weight * own + _PRIOR_BATCHES * np.array(usual)) / (weight + _PRIOR_BATCHES)
    return float(lower), float(upper)


class PlantFile(CalibrationFile, frozen=True):
    cores: Batches  # the field is named as a site's is


class Plant(Calibration):
    """Its estimates are for the specimens that it tested."""

    margins = (
        f"the batches' span at the standard age, plus a factor of {FACTOR_MARGIN:g} at each end"
    )
    refusal = notes.UNUSABLE_RESULT
    used: Sequence[BatchResult]
    fit: PlantFit

    def __init__(self, file: ModelFile, results: Batches) -> None:
        if not results.rows:
            raise InputError("There is no batch.")
        used, self._left_out_notes = _usable_results(file, results.rows)
        super().__init__(file, results, used, shape=None)
        mixes = self._features[:, np.isin(file.envelope.names, file.task.mix.inputs)]
        self.batches = group_batches(self.used, mixes)
        strengths = self._converted.strengths
        self._times = batch_times(self.used, self.batches, mixes)
        self.fit = PlantFit(
            file, self._features, strengths, self.batches, self.shape_factor, self._times
        )

    @classmethod
    def load(cls, file: ModelFile, path: str | os.PathLike[str], refit: bool) -> Self:
        with opening_calibration(file, path, refit) as (content, opened):
            results = msgspec.convert(content.get("cores"), Batches)
        plant = cls(file, results)
        plant.restore(opened)
        if content["format_version"] == 1 and plant.shape_factor > 1:
            plant.origin_notes.append(notes.NOW_ON_CUBES(os.fspath(path)))
        return plant

    @property
    def count(self) -> int:
        return self.batches.count

    @cached_property
    def history(self) -> list[PastResult]:
        """Every result beside its estimates, oldest first."""
        dates = batch_dates(self.used, self.batches)
        to_today = np.exp(-self.fit.level.by_batch).tolist()
        found = [
            PastResult(
                result=result,
                date=dates[batch] if dates else None,
                number=self._numbers[batch],
                measured_mpa=check.strength_mpa,
                estimate_mpa=check.left_out_estimate_mpa,
                today_mpa=check.left_out_estimate_mpa * to_today[batch],
                outlier=check.outlier,
            )
            for result, check, batch in zip(
                self.used, self.checks, self.batches.of_row.tolist(), strict=True
            )
        ]
        return sorted(found, key=lambda past: past.number)

    @cached_property
    def changes(self) -> list[Change]:
        """The steps in its level that are beyond doubt, oldest first."""
        found = []
        for batch, size in self.fit.level.steps:
            first = next(past for past in self.history if past.number == self._numbers[batch])
            percent = round(100 * float(np.expm1(size)), 1)
            found.append(Change(first.date, first.number, first.result.batch_label, percent))
        return found

    @property
    def time_notes(self) -> list[Note]:
        """Its changes, or why none could be seen."""
        if self._times is None and self.count >= FEWEST_UNDATED:
            return [notes.ORDER_IS_NOT_TIME()]
        return [
            notes.LevelChanged(str(change.date or ""), change.batch, change.percent)
            for change in self.changes
        ]

    @cached_property
    def _numbers(self) -> list[int]:
        """Of the batches, from 1 for the oldest."""
        times = np.arange(self.count) if self._times is None else self._times
        return (np.argsort(np.argsort(times, kind="stable")) + 1).tolist()

    @cached_property
    def record(self) -> PlantFile:
        return PlantFile(**self._shared_fields(), cores=self.results)

    @cached_property
    def values(self) -> SiteValues:
        drift, anchors = self.fit.process.values()
        return self._values_of([self.fit])._replace(drift=drift, anchors=anchors)

    @classmethod
    def mark_uncovered(cls, calibrations: Sequence[Self], estimates: Estimates, rows: Ints) -> None:
        """They stand beside the plants' own estimates, so they take the plants' basis."""
        if len({plant.basis for plant in calibrations}) > 1:
            raise InputError(notes.SEVERAL_BASES())
        for numbers in (estimates.strength_mpa, estimates.lower_mpa, estimates.upper_mpa):
            numbers[rows] *= calibrations[0].shape_factor
        regions = tuple(plant.results.region for plant in calibrations)
        estimates.add_note(rows.tolist(), notes.OfAnotherRegion(regions))

    @cached_property
    def warnings(self) -> list[Note]:
        """What anyone who reads its estimates must know."""
        of_results = (notes.MISTYPED_RESULT.code, notes.OUTLYING_RESULT.code)
        return [*self.time_notes, *(note for note in self.cautions if note.code in of_results)]

    def _own_notes(self) -> list[Note]:
        return [*self.time_notes, *self._left_out_notes]

    @cached_property
    def checks(self) -> list[CoreCheck]:
        """A slip spoils the estimates of like mixes, whose results are not outliers for that."""
        checks = self._checked()
        suspects = np.flatnonzero([check.outlier for check in checks])
        if len(suspects) < 2:
            return checks
        ratios = np.log(self._converted.strengths / self.file.site_outputs(self._features)[0])
        worst = self.used[suspects[np.abs(ratios - np.median(ratios))[suspects].argmax()]]
        rows = tuple(result for result in self.used if result is not worst)
        rest = Plant(self.file, msgspec.structs.replace(self.results, rows=rows))
        rechecked = zip(rest.used, rest._checked(), strict=True)
        cleared = {result.label for result, check in rechecked if not check.outlier}
        return [
            msgspec.structs.replace(check, outlier=False) if result.label in cleared else check
            for result, check in zip(self.used, checks, strict=True)
        ]

    def _name_outliers(self, outliers: list[tuple[str, CoreCheck]]) -> list[Note]:
        return [
            notes.OUTLYING_RESULT(label, check.strength_mpa, round(check.left_out_estimate_mpa, 1))
            for label, check in outliers
        ]

    @property
    def _outlier_deviations(self) -> float:
        return max(OUTLIER_DEVIATIONS, -NormalDist().inv_cdf(_FALSE_ALARMS / 2 / len(self.used)))

    @cached_property
    def _outlier_note(self) -> Note | None:
        share = np.mean([check.outlier for check in self.checks])
        return notes.RESTS_ON_OUTLYING_BATCH() if share >= _SWAYING_SHARE else None


def _usable_results(
    file: ModelFile, given: Sequence[BatchResult]
) -> tuple[list[BatchResult], list[Note]]:
    """The results that count, and a note on each kind that is left out."""
    said: list[Note] = []
    if pasted := dict.fromkeys(pasted_lines(given)):
        said.append(notes.PASTED_TWICE(tuple(pasted)))
    results = [result for result in given if result.location not in pasted]

    ages = np.array([result.inputs.get(AGE, np.nan) for result in results])
    low, high = next(entry.limits for entry in file.envelope.inputs if entry.name == AGE)
    is_beyond = age("required").allows(ages) & ((ages < low) | (ages > high))
    if is_beyond.any() and not is_beyond.all():  # or else they stay, and their refusal says why
        listed = tuple(f"{days:g}" for days in np.unique(ages[is_beyond]))
        said.append(notes.AGES_LEFT_OUT(int(is_beyond.sum()), listed))
        results = list(compress(results, ~is_beyond))

    mistyped = mistyped_results(file, results)
    for row, expected in mistyped.items():
        result = results[row]
        said.append(notes.MISTYPED_RESULT(result.label, result.measured_mpa, round(expected, 1)))
    return [result for row, result in enumerate(results) if row not in mistyped], said
