"""Open the rows that a command scores, and tell the user how they were read."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator

import numpy as np

from pulsecrete.columns import REGION
from pulsecrete.commands.options import (
    add_format,
    add_model,
    add_reading_options,
    reading_notes,
    reading_options,
    say,
    split_inputs,
)
from pulsecrete.estimates import Estimates
from pulsecrete.files import refuse_overwriting
from pulsecrete.model import Model
from pulsecrete.tables.reader import ROWS_PER_BLOCK, Block, open_table

_REFUSALS_SHOWN = 3


def add_scoring_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.set_defaults(site=None)
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE|name=value",
        help="a table (- for standard input), and values that hold for every row",
    )
    add_format(parser)
    add_reading_options(parser)


def add_site_option(parser: ArgumentParser) -> None:
    parser.add_argument("--site", metavar="SITE.json", help="a calibration, from `calibrate`")


class Scoring:
    """A table on its way through a model."""

    def __init__(self, model: Model, args: Namespace, by_region: bool = False) -> None:
        files, constants = split_inputs(args.inputs, most_files=1)
        refuse_overwriting(args.output, [*files, args.model, args.site])
        self.model = model
        self.site = model.load_site(args.site) if args.site else None
        extra = (REGION,) if by_region or self.site else ()
        options = reading_options(args, constants)
        self.table = open_table(files[0] if files else None, model.task.columns + extra, options)
        self.layout = self.table.layout(model.task, extra)
        self.numeric = {b.position for b in self.layout.bindings.values() if b.column.is_number}
        self._rows = 0
        self._refusals: list[str] = []
        self._refused = self._calibrated = 0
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

    def finish(self) -> int:
        """Say what was read, assumed and refused, and return the exit status."""
        for note in self._notes():
            say(note)
        return int(self._refused == self._rows)

    def _tally(self, block: Block, estimates: Estimates) -> None:
        self._rows += len(estimates)
        refused = np.flatnonzero(np.isnan(estimates.strength_mpa)).tolist()
        self._refused += len(refused)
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

    def _notes(self) -> Iterator[str]:
        bindings = self.layout.bindings
        yield from reading_notes(self.table, self.layout)
        known = self.model.input_names
        unused = [
            c.name for c in self.model.task.inputs if c.name in bindings and c.name not in known
        ]
        if unused:
            yield f"Not used, as the model was trained without: {', '.join(unused)}."
        assumed = [
            name if count == self._rows else f"{name} ({count} of {self._rows} rows)"
            for name, count in self._taken_as_none.items()
            if count
        ]
        if assumed:
            yield f"Assumed none (0 kg/m3) where not given: {', '.join(assumed)}."
        if self.site:
            record = self.site.record
            yield f"Calibrated {self._calibrated} of {self._rows} rows. Basis: {record.basis}."
        if self._refused:
            yield f"Refused {self._refused} of {self._rows} rows."
            yield from (f"  {reason}" for reason in self._refusals)
