"""Turn a run into one ONNX file. Nothing is written unless it matches the original.

example:
  pulsecrete export runs/stack --out plant.onnx
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands.api import add_format, marked, say
from pulsecrete.core.api import InputError, Scale
from pulsecrete.sheets.api import write_records


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a folder that train wrote")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL.onnx")
    parser.add_argument("--compact", action="store_true", help="a smaller, slower file of trees")
    parser.add_argument("--plain", action="store_true", help="a graph with no speed pass, to read")
    add_format(parser)


def run(args: Namespace) -> int:
    os.environ["KERAS_BACKEND"] = "tensorflow"  # the only backend that keeps float64
    from pulsecrete_export.exporting import export
    from pulsecrete_train.estimators.parts import parts_of
    from pulsecrete_train.recipes.own_lab import GaussianProcess
    from pulsecrete_train.runfolder.run import load_run

    if args.out.suffix.lower() != ".onnx":
        raise InputError(f"End the model's name in .onnx: {args.out} does not.")
    trained = load_run(args.run)
    say(f"Converting and verifying {args.run}...")
    verdict = export(trained, args.out, args.compact, args.plain)
    summaries = [comparison.summary(Scale(args.unit)) for comparison in verdict.comparisons]
    write_records(marked(summaries, trained.record.data.simulated), args.format, args.output)
    say(
        f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.2f} MB). Its worst row differs from "
        f"the original by {verdict.worst.difference:.2g} MPa."
    )
    if parts_of(trained.estimator, GaussianProcess):
        say("A Gaussian process needs every training row's inputs, so the file holds them.")
    return 0
