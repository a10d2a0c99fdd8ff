"""How far from its cores a calibration holds."""

from collections.abc import Collection, Iterator

import numpy as np

from pulsecrete.calibration.device_values import NO_EDGE
from pulsecrete.calibration.notes import UNCALIBRATED, OutsideCalibration
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Interval
from pulsecrete.core.modelfile.metadata import Input
from pulsecrete.core.tasks.indirect import main_test_of

FACTOR_MARGIN = 1.25
STANDARD_AGE = 28.0  # days, at which mixes are compared


class Reach:
    """The cores' span, with margins, in the `checked` inputs and in the model's own estimate.

    `shape_factor` takes that estimate to the basis on which `ranges` and the notes give it.
    """

    def __init__(
        self,
        checked: Collection[str],
        inputs: tuple[Input, ...],
        features: Floats,
        estimate: Floats,
        shape_factor: float = 1.0,
        outside: type[OutsideCalibration] = OutsideCalibration,
    ) -> None:
        self._shape_factor, self._outside = shape_factor, outside
        self._inputs = {i: entry for i, entry in enumerate(inputs) if entry.name in checked}
        self.ranges: dict[str, Interval] = {}
        for name, _, values in self._quantities(features, estimate):
            if not np.isnan(values).all():
                self.ranges[name] = widened(name, np.nanmin(values), np.nanmax(values))

    def edges(self, inputs: list[str]) -> Floats:
        """The low and the high edge of each input, and then of the estimate."""
        unlimited = (-NO_EDGE, NO_EDGE)
        checked = {entry.name for entry in self._inputs.values()} & set(self.ranges)
        by_input = [self.ranges[name] if name in checked else unlimited for name in inputs]
        return np.array([*by_input, np.divide(self.ranges[UNCALIBRATED], self._shape_factor)]).T

    def beyond(self, features: Floats, estimate: Floats) -> dict[int, OutsideCalibration]:
        """For each row that lies outside, the first quantity in which it does."""
        found: dict[int, OutsideCalibration] = {}
        for name, unit, values in self._quantities(features, estimate):
            low, high = self.ranges.get(name, (-np.inf, np.inf))
            for row in np.flatnonzero((values < low) | (values > high)).tolist():
                if row not in found:
                    found[row] = self._outside(name, float(values[row]), (low, high), unit)
        return found

    def _quantities(self, features: Floats, estimate: Floats) -> Iterator[tuple[str, str, Floats]]:
        for index, entry in self._inputs.items():
            yield entry.name, entry.unit, features[:, index]
        yield UNCALIBRATED, "MPa", estimate * self._shape_factor


def widened(name: str, low: float, high: float) -> Interval:
    if (test := main_test_of([name])) and test.margin:
        return float(round(low - test.margin)), float(round(high + test.margin))
    spare = FACTOR_MARGIN - 1
    low, high = low - abs(low) * spare / FACTOR_MARGIN, high + abs(high) * spare
    return float(f"{low:.4g}"), float(f"{high:.4g}")
