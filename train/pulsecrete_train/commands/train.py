"""Fit a recipe to a table, measure its error on held-out data, and save the run.

examples:
  pulsecrete train stack rac --task rac --out runs/stack
  pulsecrete train convgru upv my-cores.csv --task upv --basis cylinder --out runs/mine
  pulsecrete train stack plant.xlsx --target "28 day MPa" --set meta.max_depth=8 --out runs/plant

Your table holds the task's inputs, measured_mpa and, if it has several laboratories
or sites, study. For rac, water is effective water: without what the aggregate absorbs.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands.api import add_format, marked, say
from pulsecrete.core.api import Scale, refuse_overwriting
from pulsecrete.sheets.api import write_records
from pulsecrete_train.commands.options import (
    DATA_HELP,
    add_data_options,
    add_fitting_options,
    recipes_from,
    samples_from,
    say_placement,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "recipe", metavar="RECIPE", help="convgru, stack, or one in docs/training.md"
    )
    parser.add_argument("data", nargs="+", metavar="DATA", help=DATA_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="RUN", help="a new folder")
    parser.add_argument("--replace", action="store_true", help="replace an earlier run there")
    parser.add_argument("--folds", type=int, metavar="N", help="held-out folds; default: 5")
    add_data_options(parser)
    add_fitting_options(parser)
    add_format(parser)


def run(args: Namespace) -> int:
    from pulsecrete_train.estimators.parts import parts_of
    from pulsecrete_train.recipes.baselines import StoresRows
    from pulsecrete_train.runfolder.run import check_destination
    from pulsecrete_train.training import train

    check_destination(args.out, args.replace)
    is_in_new_run = args.output and args.output.parent == args.out and not args.out.exists()
    if not is_in_new_run:
        refuse_overwriting(args.output, args.data)
    recipe = recipes_from(args, [args.recipe])[args.recipe]
    samples = samples_from(args)
    exports = not parts_of(recipe.build(samples), StoresRows)
    if not exports:
        say("This recipe stores its training rows, so its run will not export.")
    trained = train(recipe, samples, args.folds, args.jobs, progress=True)
    say_placement(args, [recipe], samples)
    trained.save(args.out, args.replace)
    error, data = trained.record.error, trained.record.data
    summary = {
        "recipe": recipe.name,
        "rows": data.rows,
        "rmse_mpa": error.rmse_mpa,
        "mae_mpa": error.mae_mpa,
        "r2": error.r2,
        "measured_by": error.method,
    }
    records = marked([Scale(args.unit).record(summary)], data.simulated)
    write_records(records, args.format, args.output)
    if recipe.grid:
        say(f"Chosen: {', '.join(f'{k}={trained.record.settings[k]}' for k in recipe.grid)}.")
    next_step = f" Next: pulsecrete export {args.out} --out MODEL.onnx" if exports else ""
    say(f"Saved the run in {args.out}.{next_step}")
    return 0
