"""Check an ONNX file against its run, or a device's answers against the model's.

examples:
  pulsecrete verify runs/stack plant.onnx
  pulsecrete verify runs/stack converted-elsewhere.onnx --data mixes.csv
  pulsecrete verify upv results.csv --site site.json

The exit status is 1 if any row differs by more than the tolerance.
"""

import math
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pulsecrete import load
from pulsecrete.commands.api import (
    VOICE,
    add_format,
    add_reading_options,
    marked,
    reading_options,
    say,
)
from pulsecrete.core.api import TOLERANCE_MPA, Floats, InputError, Scale, refuse_overwriting
from pulsecrete.sheets.api import open_table, write_records
from pulsecrete_export.verification.verdict import Verification

if TYPE_CHECKING:
    from pulsecrete_train.runfolder.run import Run


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("original", metavar="RUN|MODEL")
    parser.add_argument("checked", type=Path, metavar="MODEL.onnx|RESULTS.csv")
    parser.add_argument("--data", metavar="FILE", help="real rows; default: the training rows")
    parser.add_argument("--site", metavar="SITE.json", help="whose values the device was given")
    parser.add_argument(
        "--tolerance", type=float, metavar="MPA", help="default: 0.001, and 0.01 for a device"
    )
    add_format(parser)
    add_reading_options(parser)


def run(args: Namespace) -> int:
    refuse_overwriting(args.output, [args.original, args.checked, args.data, args.site])
    if args.tolerance is not None and not 0 <= args.tolerance < math.inf:
        raise InputError("The tolerance is a number of MPa, from 0 up.")
    ending = args.checked.suffix.lower()
    is_a_run = ending == ".onnx" or (ending != ".csv" and Path(args.original, "run.json").exists())
    verdict, simulated = _verify_file(args) if is_a_run else _verify_device(args)
    summaries = [comparison.summary(Scale(args.unit)) for comparison in verdict.comparisons]
    write_records(marked(summaries, simulated), args.format, args.output)
    say(verdict.describe(Scale(args.unit)))
    return 0 if verdict.passed else 1


def _verify_file(args: Namespace) -> tuple[Verification, bool]:
    if args.site:
        raise InputError("--site is for a device's results. A run has no site.")
    os.environ["KERAS_BACKEND"] = "tensorflow"  # the only backend that keeps float64
    from pulsecrete_export.verification.comparison import verify
    from pulsecrete_train.runfolder.run import load_run

    trained = load_run(Path(args.original))
    features = _read_rows(trained, args) if args.data else None
    tolerance = TOLERANCE_MPA if args.tolerance is None else args.tolerance
    return verify(trained, args.checked, features, tolerance), trained.record.data.simulated


def _verify_device(args: Namespace) -> tuple[Verification, bool]:
    from pulsecrete_export.embedding.judging import DEVICE_TOLERANCE_MPA
    from pulsecrete_export.embedding.results import verify_results

    if args.data:
        raise InputError("--data is for a run. A device's results hold their own rows.")
    model = load(args.original)
    site = model.load_site(args.site) if args.site else None
    tolerance = DEVICE_TOLERANCE_MPA if args.tolerance is None else args.tolerance
    judgement = verify_results(model, args.checked, site, tolerance)
    for caution in judgement.cautions:
        say(VOICE.sentence(caution))
    return judgement.verdict, model.metadata.data.simulated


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
