"""The worst row of each paper's model, once exported: python -m benchmarks.exactness [TASK...]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.stock import stock_stack
from pulsecrete.core.scale import Scale
from pulsecrete_export import export, verify
from pulsecrete_train import Recipe, load_samples, train


def compare(recipe: str, task: str, file: Path) -> None:
    run = train(Recipe(recipe), load_samples(task, task=task), folds=2, jobs=-1)
    print(f"{recipe} on {task}, ours: {export(run, file).worst.difference:.0e} MPa", flush=True)
    if (recipe, task) == ("stack", "rac"):  # a stock conversion cannot take the gaps in `upv`
        file.write_bytes(stock_stack(run).SerializeToString())
        for found in verify(run, file).comparisons:
            print(f"  stock, {found.summary(Scale())}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for task in sys.argv[1:] or ("rac", "upv"):
            for recipe in ("stack", "convgru"):
                compare(recipe, task, Path(folder) / f"{task}-{recipe}.onnx")
