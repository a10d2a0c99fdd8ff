"""Compare any ONNX file with a run's original, on the rows where exports go wrong.

examples:
  pulsecrete verify runs/stack plant.onnx
  pulsecrete verify runs/stack converted-elsewhere.onnx --data mixes.csv

The exit status is 1 if any row differs by more than the tolerance.
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pulsecrete.arrays import Floats
from pulsecrete.commands.options import (
    add_format,
    add_reading_options,
    marked,
    reading_options,
    say,
)
from pulsecrete.errors import InputError
from pulsecrete.files import refuse_overwriting
from pulsecrete.modelfile.file import TOLERANCE_MPA
from pulsecrete.output.scale import Scale
from pulsecrete.output.writer import write_records
from pulsecrete.tables.reader import open_table

if TYPE_CHECKING:
    from pulsecrete_train.runfolder.run import Run


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("model", type=Path, metavar="MODEL.onnx")
    parser.add_argument("--data", metavar="FILE", help="real rows; default: the training rows")
    parser.add_argument("--tolerance", type=float, default=TOLERANCE_MPA, metavar="MPA")
    add_format(parser)
    add_reading_options(parser)


def run(args: Namespace) -> int:
    os.environ["KERAS_BACKEND"] = "tensorflow"  # the only backend that keeps float64
    from pulsecrete_export.verification.comparison import verify
    from pulsecrete_train.runfolder.run import load_run

    refuse_overwriting(args.output, [args.model, args.data])
    trained = load_run(args.run)
    features = _read_rows(trained, args) if args.data else None
    verdict = verify(trained, args.model, features, args.tolerance)
    summaries = [comparison.summary(Scale(args.unit)) for comparison in verdict.comparisons]
    write_records(marked(summaries, trained.record.data.simulated), args.format, args.output)
    say(verdict.describe())
    return 0 if verdict.passed else 1


def _read_rows(trained: "Run", args: Namespace) -> Floats:
    from pulsecrete_train.commands.options import say_note
    from pulsecrete_train.data.named import NAMED_SETS
    from pulsecrete_train.data.tables import read_named

    task, options = trained.samples.task, reading_options(args)
    if args.data in NAMED_SETS:
        samples = read_named(
            NAMED_SETS[args.data], task, target=None, options=options, reserved=False, tell=say_note
        )
        return samples.features[:, [samples.names.index(name) for name in trained.samples.names]]
    table = open_table(args.data, task.columns, options)
    readings = table.whole(table.layout(task)).readings
    unreadable = list(readings.problems())
    if len(unreadable) == readings.size:
        raise InputError(f"No row of {args.data} can be read.")
    if unreadable:
        say(f"{args.data}: {len(unreadable)} unreadable rows are left out.")
    return np.delete(readings.features(trained.samples.names), unreadable, axis=0)
