"""A table on its way through a model, and the account of how it was read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pulsecrete.core.estimates import COLUMNS, Estimates
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.scale import Scale
from pulsecrete.core.tasks.batches import EARLY_AGE, EARLY_STRENGTH, USUAL_EARLY_DAYS
from pulsecrete.core.tasks.pulse import may_hold_traverses
from pulsecrete.model import Model
from pulsecrete.sheets.reading.ages import strength_under
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.reader import Block, ReadOptions, open_table
from pulsecrete.sheets.writing.appending import Added, write_with_columns
from pulsecrete.sheets.writing.writer import choose_form

if TYPE_CHECKING:
    from pulsecrete.calibration.base import Calibration

_REFUSALS_SHOWN = 3


def basis_sentence(model: Model, sites: Sequence["Calibration"], scale: Scale) -> str:
    """The label of a table of estimates, whose columns' names are fixed."""
    if scale.shape_factor != 1:
        return f"The strengths are those of a {scale.specimen}."
    bases = dict.fromkeys(site.basis for site in sites) or [model.metadata.data.basis]
    return f"Basis: {scale.nominal(', '.join(bases))}."


class Scoring:
    """Its rows can be scored once. `source` is a file, "-", or None for just the constants."""

    def __init__(
        self,
        model: Model,
        source: str | Path | None,
        options: ReadOptions,
        voice: Voice,
        sites: Sequence["Calibration"] = (),
        scale: Scale | None = None,
    ) -> None:
        self.model, self.voice, self.sites = model, voice, sites
        self.scale = scale or Scale()
        self.table = open_table(source, model.task.columns, options)
        self.layout = self._layout()
        self._early_days = self._early_days_in_header()
        self.rows = self.refused = self._calibrated = 0
        self._refusals: list[str] = []
        self._taken_as_none: Counter[str] = Counter()
        self._filled: list[Note] = []
        self._not_kept: list[Note] = []
        self._is_for_a_program = False

    def blocks(self) -> Iterator[tuple[Block, Estimates]]:
        """Each block of rows with its estimates, whose `reason` is in this scoring's voice."""
        for block in self._related_blocks():
            if self._early_days:
                block.readings.numbers[EARLY_AGE.name] = np.full(
                    block.readings.size, self._early_days
                )
            estimates = self.model.estimate(block.readings, self.sites)
            estimates.reason = estimates.reasons(self.voice)
            self._tally(block, estimates)
            yield block, estimates

    def write_estimates(self, form: str | None, output: Path | None) -> None:
        """Each input row, followed by its estimate."""
        added = (
            (block, list(self.scale.record(found.to_dict()).values()))
            for block, found in self.blocks()
        )
        self.write(COLUMNS, added, form, output)

    def write(
        self, names: Sequence[str], added: Added, form: str | None, output: Path | None
    ) -> None:
        """Each input row, followed by its values in the named columns."""
        self._is_for_a_program = not output and choose_form(form, output) != "table"
        names, decimals = self.scale.names(names), self.scale.decimals
        self._not_kept = write_with_columns(
            self.table, self.layout, names, added, form, output, decimals, self._origin()
        )

    def _origin(self) -> str:
        about = self.model.metadata
        calibrated = ", with a calibration" if self.sites else ""
        return (
            f"Model: {about.task}, recipe {about.recipe}, checksum {about.checksum[:12]}"
            f"{calibrated}. {basis_sentence(self.model, self.sites, self.scale)}"
        )

    def _layout(self) -> Layout:
        """The names of places are read only where a row's estimate may depend on them."""
        task = self.model.task
        found = self.table.unchecked_layout(task).bindings
        self._has_places = bool(self.sites) or may_hold_traverses(found)
        if not self._has_places:
            return self.table.layout(task)
        from pulsecrete.structures.survey.row_rules import naming_columns

        return self.table.layout(task, naming_columns(task, found))

    def _early_days_in_header(self) -> float | None:
        """For early strengths with no column of ages. A header such as "14 day" gives theirs."""
        bindings = self.layout.bindings
        is_wanted = self.model.task.has_mix_amounts and EARLY_STRENGTH.name in bindings
        if not is_wanted or EARLY_AGE.name in bindings:
            return None
        strength = strength_under(bindings[EARLY_STRENGTH.name].header)
        return (strength and strength.days) or USUAL_EARLY_DAYS

    def _related_blocks(self) -> Iterator[Block]:
        if not self._has_places:
            yield from self.table.blocks(self.layout)
            return
        from pulsecrete.structures.survey.row_rules import relate_rows, rows_depend_on_others

        for block in self.table.blocks(self.layout, needs_the_rest=rows_depend_on_others):
            self._filled += relate_rows(block.readings)
            yield block

    def _tally(self, block: Block, estimates: Estimates) -> None:
        self.rows += len(estimates)
        refused = np.flatnonzero(~estimates.scored).tolist()
        self.refused += len(refused)
        self._calibrated += int(np.count_nonzero(estimates.cores))
        for row in refused:
            if block.lines[row]:
                estimates.reason[row] = f"line {block.lines[row]}: {estimates.reason[row]}"
            if len(self._refusals) < _REFUSALS_SHOWN:
                self._refusals.append(estimates.reason[row])
        for entry in self.model.metadata.inputs:
            if entry.empty == "none":
                empty = np.isnan(block.readings.column(entry.name)).sum()
                self._taken_as_none[entry.name] += int(empty)

    def notes(self) -> Iterator[str]:
        """What was read, assumed and refused."""
        bindings = self.layout.bindings
        yield from self.table.notes(self.layout, self.voice)
        yield from map(self.voice.sentence, self._filled)
        known = self.model.input_names
        unused = [
            c.name for c in self.model.task.inputs if c.name in bindings and c.name not in known
        ]
        if unused:
            yield f"Not used, as the model was trained without: {self.voice.names(unused)}."
        assumed = [
            self.voice.name(name)
            + ("" if count == self.rows else f" ({count} of {self.rows} rows)")
            for name, count in self._taken_as_none.items()
            if count
        ]
        if assumed:
            yield f"Assumed none (0 kg/m3) where not given: {', '.join(assumed)}."
        if self._early_days:
            yield f"Took the early strengths to be at {self._early_days:g} days."
        if self.sites:
            yield f"Calibrated {self._calibrated} of {self.rows} rows."
        is_models_own = not self.sites and self.scale.shape_factor == 1
        goes_unsaid = (
            is_models_own and self._is_for_a_program and not self.model.task.has_mix_amounts
        )
        if self.refused < self.rows and not goes_unsaid:
            yield basis_sentence(self.model, self.sites, self.scale)
        yield from map(self.voice.sentence, self._not_kept)
        if self.refused:
            yield f"Refused {self.refused} of {self.rows} rows."
            yield from (f"  {reason}" for reason in self._refusals)
