"""Run both papers' whole analysis on a table, and write one report.

examples:
  pulsecrete study my-mixes.xlsx --task rac --out my-study --quick
  pulsecrete study rac --task rac --out rac-study --grid xgboost.max_depth=3,5

An interrupted study resumes when it is run again with the same --out.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands.api import say
from pulsecrete_train.commands.options import (
    DATA_HELP,
    add_data_options,
    add_fitting_options,
    add_scheduler_option,
    recipes_from,
    samples_from,
    say_placement,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help=DATA_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser.add_argument(
        "--quick", action="store_true", help="fewer splits, epochs and trees; the report lists them"
    )
    add_data_options(parser)
    add_fitting_options(parser)
    add_scheduler_option(parser)


def run(args: Namespace) -> int:
    from pulsecrete_train.analysis.plan import COMPARED, StudyPlan
    from pulsecrete_train.analysis.report import write_study
    from pulsecrete_train.compute.parallel import on_cluster
    from pulsecrete_train.data.envelopes import plausible

    plan = StudyPlan(plausible(samples_from(args)), recipes_from(args, COMPARED), args.quick)
    with on_cluster(args.scheduler):
        report = write_study(plan, args.out, args.jobs, progress=True)
    say_placement(args, plan.chosen.values(), plan.samples)
    say(f"Wrote {report}, with its tables and figures beside it.")
    return 0
