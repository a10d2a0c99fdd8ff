"""Estimates, and how a model file gives them without a site's cores."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from msgspec import Struct

from pulsecrete.arrays import Floats, Ints, Texts
from pulsecrete.envelope import INSIDE, REFUSED
from pulsecrete.modelfile import ModelFile
from pulsecrete.readings import Readings

STATUSES = np.array(["screening", "extrapolated", "refused"], dtype=object)  # by the graph's code
CALIBRATED = "calibrated"
_NO_STRENGTH = "the model gives no positive strength for these inputs: test the concrete"
_SIMULATED = "the model was trained on simulated data, and says nothing about real concrete"


class Estimates(Struct, frozen=True, eq=False):
    """One entry per input row, in order. A refused row has NaN for its three numbers."""

    strength_mpa: Floats
    lower_mpa: Floats
    upper_mpa: Floats
    status: Texts
    cores: Ints
    reason: Texts

    def __len__(self) -> int:
        return len(self.status)

    def to_dict(self) -> dict[str, Any]:
        """The columns by name, for instance for `pandas.DataFrame`."""
        return {name: getattr(self, name) for name in self.__struct_fields__}


class Explanation(Struct, frozen=True, eq=False):
    """For each row, the baseline plus the contributions is the estimate. NaN if it is refused."""

    estimates: Estimates
    baseline_mpa: Floats
    contributions_mpa: dict[str, Floats]


def screen(file: ModelFile, readings: Readings, features: Floats) -> Estimates:
    """The uncalibrated estimates of the readings, whose inputs are `features`."""
    strength, lower, upper, level = file.run(features)
    reason = np.empty(readings.size, dtype=object)
    reason.fill("")
    flagged = (level != INSIDE).nonzero()[0]
    if len(flagged):
        reason[flagged] = [why or _NO_STRENGTH for why in file.envelope.reasons(features[flagged])]
    for row, faults in readings.problems().items():
        strength[row] = lower[row] = upper[row] = np.nan
        level[row], reason[row] = REFUSED, "; ".join(faults)
    cores = np.zeros(readings.size, dtype=np.int64)
    estimates = Estimates(strength, lower, upper, STATUSES[level], cores, reason)
    for row, cautions in readings.cautions.items():
        add_reason(estimates, [row], "; ".join(cautions))
    if file.metadata.data.simulated:
        add_reason(estimates, range(readings.size), _SIMULATED)
    return estimates


def add_reason(estimates: Estimates, rows: Iterable[int], words: str) -> None:
    """Append to the reasons of some rows."""
    reason = estimates.reason
    for row in rows:
        reason[row] = f"{reason[row]}; {words}" if reason[row] else words
