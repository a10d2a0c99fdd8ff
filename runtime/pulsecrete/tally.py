"""Estimate rows that are already read, and keep count of what was assumed and refused."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from pulsecrete.core.estimates import Estimates
from pulsecrete.core.notes import Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.scale import Scale
from pulsecrete.model import Model

if TYPE_CHECKING:
    from pulsecrete.calibration.base import Calibration

_REFUSALS_SHOWN = 3


def basis_sentence(model: Model, sites: Sequence["Calibration"], scale: Scale) -> str:
    """The label of a table of estimates, whose columns' names are fixed."""
    if scale.shape_factor != 1:
        return f"The strengths are those of a {scale.specimen}."
    bases = dict.fromkeys(site.basis for site in sites) or [model.metadata.data.basis]
    return f"Basis: {scale.nominal(', '.join(bases))}."


class Tally:
    """`given` names the columns that the rows have."""

    def __init__(
        self,
        model: Model,
        given: Collection[str],
        voice: Voice,
        sites: Sequence["Calibration"],
        scale: Scale,
    ) -> None:
        self.model, self.voice, self.sites, self.scale = model, voice, sites, scale
        self.rows = self.refused = self._calibrated = 0
        self.is_for_a_program = False  # so the estimates go down a pipe
        self._given = given
        self._refusals: list[str] = []
        self._taken_as_none: Counter[str] = Counter()

    def estimate(self, readings: Readings, lines: Sequence[int]) -> Estimates:
        """Their `reason` is in this voice. A refusal names its row's line, unless that is 0."""
        estimates = self.model.estimate(readings, self.sites)
        estimates.reason = estimates.reasons(self.voice)
        refused = np.flatnonzero(~estimates.scored).tolist()
        self.rows += len(estimates)
        self.refused += len(refused)
        self._calibrated += int(np.count_nonzero(estimates.cores))
        for row in refused:
            if lines[row]:
                estimates.reason[row] = f"line {lines[row]}: {estimates.reason[row]}"
            if len(self._refusals) < _REFUSALS_SHOWN:
                self._refusals.append(estimates.reason[row])
        for entry in self.model.metadata.inputs:
            if entry.empty == "none":
                self._taken_as_none[entry.name] += int(np.isnan(readings.column(entry.name)).sum())
        return estimates

    def notes(self) -> Iterator[str]:
        """What was assumed and refused."""
        given = (column.name for column in self.model.task.inputs if column.name in self._given)
        if unused := [name for name in given if name not in self.model.input_names]:
            yield f"Not used, as the model was trained without: {self.voice.names(unused)}."
        assumed = [
            self.voice.name(name)
            + ("" if count == self.rows else f" ({count} of {self.rows} rows)")
            for name, count in self._taken_as_none.items()
            if count
        ]
        if assumed:
            yield f"Assumed none (0 kg/m3) where not given: {', '.join(assumed)}."
        if self.sites:
            yield f"Calibrated {self._calibrated} of {self.rows} rows."
        is_models_own = not self.sites and self.scale.shape_factor == 1
        goes_unsaid = (
            is_models_own and self.is_for_a_program and not self.model.task.has_mix_amounts
        )
        if self.refused < self.rows and not goes_unsaid:
            yield basis_sentence(self.model, self.sites, self.scale)
        if self.refused:
            yield f"Refused {self.refused} of {self.rows} rows."
            yield from (f"  {reason}" for reason in self._refusals)
