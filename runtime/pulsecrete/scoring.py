"""A table on its way through a model, and the account of how it was read."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pulsecrete.columns import REGION
from pulsecrete.estimates import Estimates
from pulsecrete.model import Model
from pulsecrete.tables.reader import ROWS_PER_BLOCK, Block, ReadOptions, open_table
from pulsecrete.tables.writer import write_table

if TYPE_CHECKING:
    from pulsecrete.calibration.site import Site

_REFUSALS_SHOWN = 3


class Scoring:
    """Its rows can be scored once. `source` is a file, "-", or None for just the constants."""

    def __init__(
        self,
        model: Model,
        source: str | Path | None,
        options: ReadOptions,
        site: "Site | None" = None,
        by_region: bool = False,
    ) -> None:
        self.model, self.site = model, site
        extra = (REGION,) if by_region or site else ()
        self.table = open_table(source, model.task.columns + extra, options)
        self.layout = self.table.layout(model.task, extra)
        self.numeric = {b.position for b in self.layout.bindings.values() if b.column.is_number}
        self.rows = 0
        self._refusals: list[str] = []
        self.refused = self._calibrated = 0
        self._taken_as_none: Counter[str] = Counter()

    def header(self, added: list[str]) -> list[str]:
        """The input's header and then `added`. An input column of the same name gives way."""
        return [f"input_{name}" if name in added else name for name in self.table.header] + added

    def blocks(self, size: int | None = ROWS_PER_BLOCK) -> Iterator[tuple[Block, Estimates]]:
        """Each block of rows with its estimates."""
        for block in self.table.blocks(self.layout, size):
            estimates = self.model.estimate(block.readings, self.site)
            self._tally(block, estimates)
            yield block, estimates

    def write_estimates(self, form: str | None, output: Path | None) -> None:
        """Each input row, followed by its estimate."""
        blocks = ([*block.cells, *found.to_dict().values()] for block, found in self.blocks())
        write_table(
            self.header(list(Estimates.__struct_fields__)), blocks, form, output, self.numeric
        )

    def _tally(self, block: Block, estimates: Estimates) -> None:
        self.rows += len(estimates)
        refused = np.flatnonzero(np.isnan(estimates.strength_mpa)).tolist()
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
        yield from self.table.notes(self.layout)
        known = self.model.input_names
        unused = [
            c.name for c in self.model.task.inputs if c.name in bindings and c.name not in known
        ]
        if unused:
            yield f"Not used, as the model was trained without: {', '.join(unused)}."
        assumed = [
            name if count == self.rows else f"{name} ({count} of {self.rows} rows)"
            for name, count in self._taken_as_none.items()
            if count
        ]
        if assumed:
            yield f"Assumed none (0 kg/m3) where not given: {', '.join(assumed)}."
        if self.site:
            record = self.site.record
            yield f"Calibrated {self._calibrated} of {self.rows} rows. Basis: {record.basis}."
        if self.refused:
            yield f"Refused {self.refused} of {self.rows} rows."
            yield from (f"  {reason}" for reason in self._refusals)
