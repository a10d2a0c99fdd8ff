"""A table on its way through a model, and the account of how it was read."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pulsecrete.core.estimates import COLUMNS, Estimates
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.scale import Scale
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.batches import EARLY_AGE, EARLY_STRENGTH, USUAL_EARLY_DAYS
from pulsecrete.core.tasks.pulse import may_hold_traverses
from pulsecrete.model import Model
from pulsecrete.sheets.reading.ages import strength_under
from pulsecrete.sheets.reading.binding import Wanted
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.reader import Block, ReadOptions, open_table
from pulsecrete.sheets.writing.appending import Added, write_with_columns
from pulsecrete.sheets.writing.writer import goes_to_a_program
from pulsecrete.tally import Tally, basis_sentence

if TYPE_CHECKING:
    from pulsecrete.calibration.base import Calibration


class Scoring(Tally):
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
        self.table = open_table(source, model.task.columns, options)
        found = self.table.unchecked_layout(Wanted(model.task)).bindings
        # The names of places are read only where a row's estimate may depend on them.
        self._has_places = bool(sites) or may_hold_traverses(found)
        self.layout = self._layout(model.task, found)
        super().__init__(model, self.layout.bindings, voice, sites, scale or Scale())
        self._early_days = self._early_days_in_header()
        self._remarks: list[Note] = []  # on what was filled in, or not kept

    def blocks(self) -> Iterator[tuple[Block, Estimates]]:
        """Each block of rows with its estimates, whose `reason` is in this scoring's voice."""
        for block in self._related_blocks():
            if self._early_days:
                block.readings.numbers[EARLY_AGE.name] = np.full(
                    block.readings.size, self._early_days
                )
            yield block, self.estimate(block.readings, block.lines)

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
        self.is_for_a_program = goes_to_a_program(form, output)
        names, decimals = self.scale.names(names), self.scale.decimals
        remarks = write_with_columns(
            self.table, self.layout, names, added, form, output, decimals, self._origin()
        )
        self._remarks += remarks

    def _origin(self) -> str:
        about = self.model.metadata
        calibrated = ", with a calibration" if self.sites else ""
        return (
            f"Model: {about.task}, recipe {about.recipe}, checksum {about.checksum[:12]}"
            f"{calibrated}. {basis_sentence(self.model, self.sites, self.scale)}"
        )

    def _layout(self, task: Task, found: Collection[str]) -> Layout:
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
            self._remarks += relate_rows(block.readings)
            yield block

    def notes(self) -> Iterator[str]:
        """What was read, assumed and refused."""
        yield from self.table.notes(self.layout, self.voice)
        yield from map(self.voice.sentence, self._remarks)
        if self._early_days:
            yield f"Took the early strengths to be at {self._early_days:g} days."
        yield from super().notes()
