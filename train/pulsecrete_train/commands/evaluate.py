"""Compare recipes on identical held-out splits.

examples:
  pulsecrete evaluate stack xgboost linear --data rac --task rac --split study
  pulsecrete evaluate xgboost --data plant.csv --task rac --split mix --grid max_depth=3,5,7

Where a table has studies, a random split is always shown beside the unseen-study one.
Without studies, it is shown beside the unseen-mix one if a mix has several rows.
"""

from argparse import ArgumentParser, Namespace

from pulsecrete.commands.api import add_format, marked
from pulsecrete.core.api import Scale, refuse_overwriting
from pulsecrete.sheets.api import write_records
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
    parser.add_argument("recipes", nargs="+", metavar="RECIPE")
    parser.add_argument(
        "--data", nargs="+", action="extend", required=True, metavar="DATA", help=DATA_HELP
    )
    parser.add_argument(
        "--split",
        choices=("random", "monte-carlo", "mix", "study"),
        default="random",
        help="random folds (the default), ten 75/25 splits, unseen mixes or unseen studies",
    )
    parser.add_argument("--folds", type=int, metavar="N", help="default: 5, or 10 for monte-carlo")
    add_data_options(parser)
    add_fitting_options(parser)
    add_scheduler_option(parser)
    add_format(parser)


def run(args: Namespace) -> int:
    from pulsecrete_train.compute.parallel import on_cluster
    from pulsecrete_train.data.envelopes import plausible
    from pulsecrete_train.evaluation.trials import evaluate

    refuse_overwriting(args.output, args.data)
    recipes = recipes_from(args, args.recipes)
    samples = plausible(samples_from(args))
    with on_cluster(args.scheduler):
        scores = evaluate(recipes, samples, args.split, args.folds, args.jobs, progress=True)
    say_placement(args, recipes.values(), samples)
    summaries = marked([score.summary(Scale(args.unit)) for score in scores], samples.simulated)
    write_records(summaries, args.format, args.output)
    return 0
