"""Specimens vouch for concrete that the model would refuse, and then lead its prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.notes import TOO_FEW_SPECIMENS, UNLIKE_SPECIMENS
from pulsecrete.calibration.reach import widened
from pulsecrete.calibration.results import Result
from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.columns import AGE
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.modelfile.site_prior import SitePrior
from pulsecrete.core.notes import Note
from pulsecrete.core.other_concrete import (
    FEWEST_SPECIMENS,
    LIGHTWEIGHT,
    NORMAL_WEIGHT,
    ORDINARY,
    WEIGHT,
    has_unseen_age,
    unvouched,
)
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.condition import CONDITION, conditions
from pulsecrete.core.tasks.scope import DENSITY_COLUMN, TEMPERATURE_COLUMN

# Past the specimens' span: half of one of EN 206's density classes, and 10 °C.
_MARGINS = {DENSITY_COLUMN: 100, TEMPERATURE_COLUMN: 10}


class Widening(NamedTuple):
    """What is added to a site prior. benchmarks/own_specimens.py chooses it."""

    level_sd: float = 1.0  # of log strength
    slope_sd: float = 0.5  # as a share of the model's own slope
    scale: float = 1.0  # of all the prior's own deviations

    def of(self, prior: SitePrior) -> SitePrior:
        covariance = self.scale**2 * np.array(prior.covariance)
        for name in dict.fromkeys(prior.terms):
            is_named = np.equal(prior.terms, name)
            if name.partition(",")[0] == "site":
                covariance += self.level_sd**2 * np.diag(is_named)
            elif name.partition(",")[0] in ("velocity", "rebound", "log estimate"):
                # A slope's lower limit would cancel the model's own, and so tells its size.
                slopes = np.where(is_named, [edge or 0.0 for edge in prior.lowest], 0)
                covariance += self.slope_sd**2 * np.outer(slopes, slopes)
        return replace(prior, covariance=tuple(map(tuple, covariance.tolist())))


WIDENING = Widening()


class Vouching:
    """What some specimens say of their concrete. `is_needed` if the model would refuse one."""

    def __init__(self, file: ModelFile, specimens: Sequence[Result]) -> None:
        self._file, self._specimens = file, specimens
        own = Readings.from_rows([specimen.reading for specimen in specimens])
        features = own.features(file.envelope.names)
        is_unseen = has_unseen_age(file, features)
        self.has_unseen_age = bool(is_unseen.any())
        self._refused = unvouched(file, own)
        for row in np.flatnonzero(is_unseen).tolist():
            self._refused.setdefault(row, []).extend(file.envelope.notes(features[[row]])[0])
        self.is_needed = bool(self._refused)

        weights = np.nan_to_num(self._column(own, WEIGHT.name), nan=NORMAL_WEIGHT)
        self._weight = np.quantile(weights, 0.5, method="higher") if own.size else NORMAL_WEIGHT
        self.is_lightweight = bool(self._weight == LIGHTWEIGHT)
        self._kinds = self._kinds_of(own)
        self._spans = {}
        for name, margin in _MARGINS.items():
            values, (low, high) = self._column(own, name), ORDINARY[name]
            if ((values < low) | (values > high)).any():
                self._spans[name] = np.nanmin(values) - margin, np.nanmax(values) + margin

    @property
    def obstacle(self) -> Note | None:
        """Why they are needed, and cannot vouch."""
        if not self.is_needed:
            return None
        row = min(self._refused)
        label, reasons = self._specimens[row].label, tuple(self._refused[row])
        if (differs := (self._kinds != self._kinds[row]).any(axis=1)).any():
            return UNLIKE_SPECIMENS(label, reasons, self._specimens[int(differs.argmax())].label)
        count = len({(each.place.key, *sorted(each.reading.items())) for each in self._specimens})
        if count < FEWEST_SPECIMENS:
            return TOO_FEW_SPECIMENS(label, reasons, FEWEST_SPECIMENS - count)
        return None

    def includes(self, readings: Readings, in_any_condition: bool = False) -> Flags:
        """Which rows are of the specimens' concrete, ages apart, as a fit's reach holds those."""
        weight, condition, ice = (self._kinds_of(readings) == self._kinds[0]).T
        is_alike = weight & ice & (condition | in_any_condition)
        for name in _MARGINS:
            values = self._column(readings, name)
            if name == TEMPERATURE_COLUMN or name in self._spans:
                least, most = self._spans.get(name, ORDINARY[name])
                is_alike &= ~((values < least) | (values > most))
        return is_alike

    def has_age(self, readings: Readings) -> Flags:
        """Which rows are of an age that the specimens vouch for."""
        if not self.has_unseen_age:
            return np.zeros(readings.size, dtype=bool)
        ages = [each.reading[AGE] for each in self._specimens if AGE in each.reading]
        (low, high), days = widened(AGE, min(ages), max(ages)), readings.column(AGE)
        return (days >= low) & (days <= high)

    @property
    def stated(self) -> dict[str, float]:
        """What a row must state to be of this concrete."""
        names = (CONDITION.name, TEMPERATURE_COLUMN) if self.is_needed else ()
        reading, inputs = self._specimens[0].reading, self._file.envelope.names
        return {name: reading[name] for name in names if name in reading and name not in inputs}

    @property
    def checked(self) -> tuple[str, ...]:
        """The inputs in which the specimens' span replaces the model's limits."""
        return (AGE,) if self.has_unseen_age else ()

    def _kinds_of(self, readings: Readings) -> Floats:
        """Rows x weight, damage and ice. A region has one weight, and the others must be stated."""
        weight = np.nan_to_num(self._column(readings, WEIGHT.name), nan=self._weight)
        is_frozen = self._column(readings, TEMPERATURE_COLUMN) < ORDINARY[TEMPERATURE_COLUMN][0]
        return np.column_stack([weight, conditions(readings, self._file.envelope.names), is_frozen])

    def _column(self, readings: Readings, name: str) -> Floats:
        """A user's own input of the same name is something else."""
        if self._file.task.scope.yields_to_specimens:
            return readings.column(name)
        return np.full(readings.size, np.nan)
