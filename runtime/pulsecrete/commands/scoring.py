"""Open the rows that a command scores, and tell the user how they were read."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator

import numpy as np

from pulsecrete.commands.options import (
    add_format,
    add_reading_options,
    reading_options,
    say,
    split_inputs,
)
from pulsecrete.errors import InputError
from pulsecrete.files import refuse_overwriting
from pulsecrete.model import SHIPPED, Estimates, Model
from pulsecrete.tables.reader import Block, open_table

_REFUSALS_SHOWN = 3


def add_scoring_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=f"{', '.join(SHIPPED)}, or an .onnx file")
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE|name=value",
        help="a table (- for standard input), and values that hold for every row",
    )
    add_format(parser)
    add_reading_options(parser)


class Scoring:
    """A table on its way through a model."""

    def __init__(self, model: Model, args: Namespace) -> None:
        files, constants = split_inputs(args.inputs)
        if len(files) > 1:
            raise InputError(f"Give one file, and other values as name=value. Found: {files}.")
        refuse_overwriting(args.output, [*files, args.model])
        self.model = model
        options = reading_options(args, constants)
        self.table = open_table(files[0] if files else None, model.task.columns, options)
        self.layout = self.table.layout(model.task)
        self.numeric = {b.position for b in self.layout.bindings.values() if b.column.is_number}
        self._rows = 0
        self._refusals: list[str] = []
        self._refused = 0
        self._taken_as_none: Counter[str] = Counter()

    def header(self, added: list[str]) -> list[str]:
        """The input's header and then `added`. An input column of the same name gives way."""
        return [f"input_{name}" if name in added else name for name in self.table.header] + added

    def blocks(self) -> Iterator[tuple[Block, Estimates]]:
        """Each block of rows with its estimates."""
        for block in self.table.blocks(self.layout):
            estimates = self.model.estimate(block.readings)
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
        if renamed := self.layout.describe():
            yield f"Read {renamed}."
        read = {binding.position for binding in bindings.values()}
        passed = [repr(h) for p, h in enumerate(self.table.header) if p not in read and h.strip()]
        if passed:
            yield f"Passed through unread: {', '.join(passed)}."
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
        if self._refused:
            yield f"Refused {self._refused} of {self._rows} rows."
            yield from (f"  {reason}" for reason in self._refusals)
