"""Rebuild the shipped models from the public data: python scripts/build_models.py [NAME...]"""

import sys
from functools import cache

import numpy as np

from pulsecrete.core.modelfile.shipped import model_path
from pulsecrete_export import export
from pulsecrete_train import Recipe, load_samples, train
from pulsecrete_train.adjusting import adjusted, fit_sand_effect
from pulsecrete_train.data.fines import load_fines
from pulsecrete_train.data.samples import Samples

LARGEST_BYTES = 3_000_000

# By name: the recipe and its task.
SHIPPED_RECIPES = {
    "upv": ("best", "upv"),
    "rac": ("best", "rac"),
    "upv-convgru": ("tuned-convgru", "upv"),
    "rac-stack": ("tuned-stack", "rac"),
}


@cache
def shipped_samples(task: str) -> Samples:
    """The named set of the task. `upv` has the rebound numbers of `sonreb`.

    The two small studies that only `sonreb` holds made estimates without rebound 1% worse.
    """
    own = load_samples(task, task=task)
    if task != "upv":
        return own
    joined = load_samples("upv", "sonreb", task=task)
    return joined.take(np.isin(joined.study, own.study))


def main(names: list[str]) -> None:
    for name in names or SHIPPED_RECIPES:
        recipe, task = SHIPPED_RECIPES[name]
        run = train(Recipe(recipe, device="cpu"), shipped_samples(task), jobs=-1, progress=True)
        if task == "rac":
            run = adjusted(run, fit_sand_effect(load_fines()))
        path = model_path(name)
        worst = export(run, path, compact=True).worst.difference
        size = path.stat().st_size
        print(f"{name}: {size / 1e6:.2f} MB, worst row {worst:.1g} MPa, {run.record.error}")
        if size >= LARGEST_BYTES:
            sys.exit(f"{name} is too large to ship.")


if __name__ == "__main__":
    main(sys.argv[1:])
