"""The runs, files and rows that benchmarks share. Runs are trained once, into runs/benchmark."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pandas

from benchmarks.stock import stock_network, stock_stack
from benchmarks.timing import Work, at_best_chunk, in_turn
from pulsecrete.core.arrays import Floats
from pulsecrete.core.modelfile.session import open_session
from pulsecrete_export.exporting import export
from pulsecrete_train.data.loading import load_samples
from pulsecrete_train.data.simulation import simulate_lwac
from pulsecrete_train.recipes import Recipe
from pulsecrete_train.runfolder.run import Run, load_run
from pulsecrete_train.training import train

STORE = Path("runs/benchmark")


def samples_of(task: str) -> Any:
    if task != "lwac":
        return load_samples(task, task=task)
    STORE.mkdir(parents=True, exist_ok=True)
    pandas.DataFrame(simulate_lwac()).to_csv(STORE / "lwac.csv", index=False)
    return load_samples(STORE / "lwac.csv", task="lwac")


@cache
def fitted(recipe: str, task: str) -> tuple[Run, Path, Path]:
    """The run, our file of it, and the stock conversion."""
    folder = STORE / f"{task}-{recipe}"
    if not folder.exists():
        train(Recipe(recipe), samples_of(task), folds=2, jobs=-1).save(folder)
    run, ours, stock = load_run(folder), folder.with_suffix(".onnx"), folder.with_suffix(".stock")
    export(run, ours)
    converted = stock_stack(run) if recipe == "stack" else stock_network(run.estimator[-1])
    stock.write_bytes(onnx.ModelProto.SerializeToString(converted))
    return run, ours, stock


def bare(path: Path, output: str | None = None) -> Any:
    session = open_session(path.read_bytes(), path.name)
    outputs = [output or session.get_outputs()[0].name]
    return lambda rows: session.run(outputs, {"features": rows})


def rows_of(run: Run, count: int) -> Floats:
    """Real rows up to a hundred. Beyond that, real rows with every amount moved by up to 3%."""
    random = np.random.default_rng(count)
    rows = random.choice(run.samples.features, count if count > 1 else 1000)
    numeric = [column.is_number for column in run.samples.inputs]
    return (
        rows * np.where(numeric, random.uniform(0.97, 1.03, rows.shape), 1) if count > 100 else rows
    )


def paced(size: int, predict: Any, rows: Floats) -> Work:
    return in_turn(predict, rows) if size == 1 else at_best_chunk(predict, rows)
