"""A batch's later strength, given its own early result."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.calibration.arithmetic import curve_at
from pulsecrete.calibration.base import ROWS_AT_ONCE
from pulsecrete.calibration.coverage import covering
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import AGE
from pulsecrete.core.estimates import EXTRAPOLATED, Estimates
from pulsecrete.core.notes import Note
from pulsecrete.core.readings import IMPOSSIBLE, Readings
from pulsecrete.core.tasks.batches import EARLY_AGE, EARLY_STRENGTH, USUAL_EARLY_DAYS
from pulsecrete.plants import notes
from pulsecrete.plants.plant import Plant, PlantFit

# In deviations of an early result from what is expected of it.
_MOST_BY_CHANCE = 2.0
_OUTLYING = 3.5


def apply_early_results(
    plants: Sequence[Plant], readings: Readings, features: Floats, estimates: Estimates
) -> None:
    """Update, in place, the calibrated estimates of the rows that have an early result."""
    measured = readings.column(EARLY_STRENGTH.name)
    days = np.nan_to_num(readings.column(EARLY_AGE.name), nan=USUAL_EARLY_DAYS)
    asked_days, plant_of_row = readings.column(AGE), covering(plants, readings)
    has_early = ~np.isnan(measured)
    for row in np.flatnonzero(has_early & estimates.scored).tolist():
        if fault := _fault(measured[row], days[row], asked_days[row], plant_of_row[row] >= 0):
            estimates.refuse(row)
            estimates.notes[row] = [fault]
    for index, plant in enumerate(plants):
        rows = np.flatnonzero(has_early & estimates.scored & (plant_of_row == index))
        if not len(rows):
            continue
        early = plant.mask_inputs(features[rows])
        early[:, plant.file.envelope.names.index(AGE)] = days[rows]
        is_known = _is_among_results(plant.fit, early, measured[rows])
        for start in range(0, len(rows), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            update = _Update(plant, features[rows[part]], early[part])
            update.apply(measured[rows[part]], is_known[part], estimates, rows[part])
        for row in rows[~estimates.scored[rows]].tolist():
            estimates.refuse(row)
            estimates.notes[row] = [notes.EARLY_AGE_REFUSED(float(days[row]))]


def _fault(measured: float, days: float, asked_days: float, is_covered: bool) -> Note | None:
    low, high = EARLY_STRENGTH.limits
    if not low <= measured <= high:
        return IMPOSSIBLE(EARLY_STRENGTH.name, float(measured), (low, high), EARLY_STRENGTH.unit)
    if days >= asked_days:
        return notes.NOT_EARLIER(float(days), float(asked_days))
    return None if is_covered else notes.EARLY_NEEDS_CALIBRATION()


def _is_among_results(fit: PlantFit, early: Floats, measured: Floats) -> Flags:
    """Which early results the calibration has learnt from already."""
    known = set(map(tuple, np.column_stack([fit.features, fit.strengths]).tolist()))
    return np.array([tuple(row) in known for row in np.column_stack([early, measured]).tolist()])


class _Update:
    """The normal update of a batch's log strength by that at an earlier age.

    The two share what is uncertain of their mix, and their batch's effect.
    """

    def __init__(self, plant: Plant, features: Floats, early: Floats) -> None:
        (self._fit,) = plant.values.fits
        later = plant.mask_inputs(features)
        self._curve = curve_at(plant.values, plant.file.metadata, later)
        self._batch_share = plant.fit.process.batch_share
        later_estimate, self._terms, noise = plant.file.site_outputs(later)
        estimate, self._early_terms, early_noise = plant.file.site_outputs(early)
        self._noise = self._curve.noise(noise, later_estimate) * self._fit.noise_ratio**0.5
        self._early_noise = self._curve.noise(early_noise, estimate) * self._fit.noise_ratio**0.5
        self._expected = estimate * np.exp(self._curve.shift(self._fit, self._early_terms))

    def apply(self, measured: Floats, is_known: Flags, estimates: Estimates, rows: Ints) -> None:
        innovation = np.log(measured / self._expected)
        of_later = self._variance_less(0.0)
        of_early = self._curve.variance(self._fit, self._early_terms) + self._early_noise**2
        covariance = (of_later + of_early - self._variance_less(1.0)) / 2
        # What chance cannot explain is a fault of the whole batch, and will show later too.
        fault = np.maximum(innovation**2 - _MOST_BY_CHANCE**2 * of_early, 0)
        # The curve has already moved towards a known result, which leaves the batch's own effect.
        known_gain = self._batch_share * self._noise / self._early_noise
        usual_gain = np.where(is_known, known_gain, covariance / of_early)
        # To be safe, the estimate follows a fault only downwards.
        followed = np.where(innovation < 0, fault, 0)
        gain = (usual_gain * of_early + followed) / (of_early + followed)
        variance = self._variance_less(gain) + (1 - gain) ** 2 * fault

        strength = estimates.strength_mpa[rows] * np.exp(gain * innovation)
        estimates.strength_mpa[rows] = strength
        estimates.lower_mpa[rows] = strength * np.exp(self._fit.lower_z * np.sqrt(variance))
        estimates.upper_mpa[rows] = strength * np.exp(self._fit.upper_z * np.sqrt(variance))
        for index in np.flatnonzero(innovation**2 > _OUTLYING**2 * of_early).tolist():
            found = float(measured[index]), round(float(self._expected[index]), 1)
            estimates.add_note([int(rows[index])], notes.OUTLYING_EARLY_RESULT(*found))
            estimates.status[rows[index]] = EXTRAPOLATED

    def _variance_less(self, gain: Floats | float) -> Floats:
        """Of the later log strength less `gain` times the early one."""
        terms = self._terms - np.reshape(gain, (-1, 1)) * self._early_terms
        early_noise = gain * self._early_noise
        of_batch = self._batch_share * (self._noise - early_noise) ** 2
        of_results = (1 - self._batch_share) * (self._noise**2 + early_noise**2)
        return self._curve.variance(self._fit, terms) + of_batch + of_results
