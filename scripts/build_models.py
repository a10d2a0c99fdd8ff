"""Rebuild the shipped models from the public data: python scripts/build_models.py [NAME...]"""

import sys

from pulsecrete.model import model_path
from pulsecrete_export import export
from pulsecrete_train import Recipe, load_samples, train

LARGEST_BYTES = 3_000_000

# At the paper's settings the stack is 12 MB, and its forests' leaves are single rows of the data.
SMALL_STACK = {
    "rf.min_samples_leaf": 3,
    "lightgbm.n_estimators": 1000,
    "meta.n_estimators": 50,
    "meta.min_samples_leaf": 15,
}
MODELS = {
    "upv": ("upv", Recipe("best")),
    "rac": ("rac", Recipe("best")),
    "upv-convgru": ("upv", Recipe("convgru", device="cpu")),
    "rac-stack": ("rac", Recipe("stack", SMALL_STACK, device="cpu")),
}


def main(names: list[str]) -> None:
    for name in names or MODELS:
        data, recipe = MODELS[name]
        run = train(recipe, load_samples(data, task=data), jobs=-1, progress=True)
        path = model_path(name)
        worst = export(run, path, compact=True).worst.difference
        size = path.stat().st_size
        print(f"{name}: {size / 1e6:.2f} MB, worst row {worst:.1g} MPa, {run.record.error}")
        if size >= LARGEST_BYTES:
            sys.exit(f"{name} is too large to ship.")


if __name__ == "__main__":
    main(sys.argv[1:])
