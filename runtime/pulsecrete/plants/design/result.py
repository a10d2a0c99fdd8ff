"""What a design gives."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from pulsecrete.core.columns import MEASURED
from pulsecrete.core.errors import CheckFailedError
from pulsecrete.core.estimates import Estimate
from pulsecrete.core.notes import Note, Voice
from pulsecrete.plants.design.limits import Limit
from pulsecrete.plants.design.materials import Materials
from pulsecrete.plants.design.target import Target


class Mix(NamedTuple):
    """One cubic metre. `cost` and `co2_kg` are NaN where the materials lack a figure."""

    inputs: dict[str, float]  # the model's, as `predict` takes them
    estimate: Estimate
    cost: float
    co2_kg: float
    water_binder_ratio: float
    recycled_share: float
    choice: str  # what sets it apart from the others

    def total(self, objective: str) -> float:
        return self.cost if objective == "cost" else self.co2_kg

    def to_dict(self, voice: Voice | None = None) -> dict[str, Any]:
        """A row of the command's output."""
        others = self._asdict()
        return others.pop("inputs") | others.pop("estimate").to_dict(voice or Voice()) | others

    def as_batch(self) -> dict[str, Any]:
        """A row of a batch sheet, whose strength is still to be filled in."""
        return {"batch": self.choice, **self.inputs, MEASURED.name: math.nan}


@dataclass(frozen=True)
class Design:
    """The best mix and what stands beside it. All strengths are on `basis`."""

    target: Target
    basis: str
    age_days: float
    minimised: str
    mixes: list[Mix]  # each reaches the target; the best first
    trade_off: list[Mix]  # the best mix for each of several strengths, the weakest first
    replacement: list[Mix]  # the best mix from none to all recycled, with its volume kept
    trial_batches: list[Mix]  # none if there is a site
    limits: list[Limit]  # all that were kept to
    notes: list[Note]
    materials: Materials
    air_percent: float

    @property
    def best(self) -> Mix:
        return self.mixes[0]

    @property
    def remarks(self) -> list[str]:
        """The notes, in words."""
        return list(map(Voice().sentence, self.notes))


class OutOfReachError(CheckFailedError):
    """No mix reaches a design's target. `design` still has the trade-off and any trial batches."""

    design: Design
