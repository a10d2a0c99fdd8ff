"""Our speed beside the peers', one thread each: python -m benchmarks.speed [PART...]

The runs that it needs are trained once, into runs/benchmark.
"""

import compileall
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import pandas
import shap
from threadpoolctl import threadpool_limits

import pulsecrete
from benchmarks.stock import looped_network, stock_network, stock_stack
from benchmarks.timing import COMMAND, Work, at_best_chunk, in_turn, peak_megabytes, process, race
from pulsecrete.arrays import Floats
from pulsecrete.modelfile.session import open_session
from pulsecrete_export.exporting import export
from pulsecrete_train.data.loading import load_samples
from pulsecrete_train.data.simulation import simulate_lwac
from pulsecrete_train.evaluation.splits import make_splits
from pulsecrete_train.recipes import Recipe
from pulsecrete_train.runfolder.run import Run, load_run
from pulsecrete_train.training import train

STORE = Path("runs/benchmark")
SIZES = (1, 100, 10_000, 1_000_000)
Result = tuple[str, dict[str, float]]  # the work, and seconds by contender with ours first

PANDAS_SCRIPT = """
import sys, numpy, onnxruntime, pandas
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options)
table = pandas.read_csv(sys.argv[2])
scaled = numpy.full((len(table), session.get_inputs()[0].shape[1], 1), 0.5, numpy.float32)
scaled[:, 0, 0] = (table.velocity_m_s - 1000) / 4500
scaled[:, 1, 0] = table.age_days / 30000
parts = [session.run(None, {"features": scaled[i : i + 512]})[0] for i in range(0, len(table), 512)]
table["strength_mpa"] = numpy.concatenate(parts)[:, 0] * 100
table.to_csv(sys.argv[3], index=False)
"""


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


def networks() -> Iterator[Result]:
    for task in ("lwac", "upv"):
        run, ours, stock = fitted("convgru", task)
        keras_model = looped_network(run.estimator[-1])
        for size in SIZES:
            rows = rows_of(run, size)
            scaled = run.estimator[:-1].transform(rows).astype(np.float32)[..., None]
            contenders = {
                "ours": paced(size, bare(ours), rows),
                "stock tf2onnx": paced(size, bare(stock), scaled),
                "Keras": paced(size, keras_model.predict_on_batch, scaled),
            }
            yield f"ConvGRU graph, {task}, {size} rows", race(contenders)


def stack() -> Iterator[Result]:
    run, ours, stock = fitted("stack", "rac")
    print(f"Stack: {ours.stat().st_size / 1e6:.1f} MB, stock {stock.stat().st_size / 1e6:.1f} MB")
    for size in SIZES:
        rows = rows_of(run, size)
        contenders = {
            "ours": paced(size, bare(ours), rows),
            "stock conversion": paced(size, bare(stock), rows.astype(np.float32)),
            "native libraries": paced(size, run.estimator.predict, rows),
        }
        yield f"The paper's stack, {size} rows", race(contenders)


def shipped() -> Iterator[Result]:
    run, _, stock = fitted("stack", "rac")
    rac, upv = pulsecrete.load("rac"), pulsecrete.load("upv")
    for size in SIZES[1:3]:
        rows = rows_of(run, size)
        columns = dict(zip(run.samples.names, rows.T.copy(), strict=True))
        contenders: dict[str, Work] = {
            "ours": lambda columns=columns: rac.predict(columns),
            "stock stack": paced(size, bare(stock), rows.astype(np.float32)),
        }
        yield f"Shipped rac, model.predict, {size} rows", race(contenders)
    for task in ("lwac", "upv"):
        run, _, stock = fitted("convgru", task)
        scaled = run.estimator[:-1].transform(rows_of(run, 1)).astype(np.float32)[..., None]
        contenders = {
            "ours": lambda: upv.predict({"velocity_m_s": 4200, "age_days": 28}),
            f"stock ConvGRU of {task}": paced(1, bare(stock), scaled),
        }
        yield "Shipped upv, model.predict, one reading", race(contenders)


def commands() -> Iterator[Result]:
    compileall.compile_dir(Path(pulsecrete.__file__).parent, quiet=1)  # as pip does on installing
    start = {
        "ours": process(COMMAND, "predict", "upv", "velocity_m_s=4200"),
        "import onnxruntime": process(sys.executable, "-c", "import onnxruntime"),
    }
    yield "Cold start to the first answer", race(start, 4)
    random = np.random.default_rng(0)
    survey = {
        "location": [f"P{number}" for number in range(SIZES[-1])],
        "velocity_m_s": random.uniform(3000, 5000, SIZES[-1]).round(1),
        "age_days": random.choice([7, 28, 90], SIZES[-1]),
    }
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "survey.csv"), Path(folder, "scored.csv")
        pandas.DataFrame(survey).to_csv(source, index=False)
        ours = (COMMAND, "predict", "upv", source, "--output", output)
        script = (sys.executable, "-c", PANDAS_SCRIPT, fitted("convgru", "upv")[2], source, output)
        times = race({"ours": process(*ours), "pandas and stock ConvGRU": process(*script)}, 6)
        yield f"A million rows, CSV to CSV, in {peak_megabytes(ours):.0f} MB", times


def explanations() -> Iterator[Result]:
    run, path, _ = fitted("stack", "rac")
    model, rows = pulsecrete.load(path), rows_of(run, 100)
    columns = dict(zip(run.samples.names, rows.T, strict=True))
    explainer = shap.ExactExplainer(run.estimator.predict, np.array(model.metadata.background))
    explainer(rows[:1])  # compiles shap's own code
    contenders = {
        "ours": lambda: model.explain(columns),
        "shap": lambda: explainer(rows, silent=True),
    }
    yield "explain, 100 rows of the paper's stack", race(contenders)


def training() -> Iterator[Result]:
    """Keras is timed on the first split, for the same epochs, and scaled to the epochs of all."""
    import keras

    from pulsecrete_train.estimators.networks import loop

    samples, fits = samples_of("lwac"), []
    pairs = make_splits(samples, "monte-carlo").pairs
    loop._compile.cache_clear()
    ours = race(
        {"ours": lambda: fits.extend(Recipe("convgru").fit(samples.take(r)) for r, _ in pairs)}, 0
    )
    epochs = [sum(map(len, fit[-1].losses_)) for fit in fits]
    first, (rows, test), regressor = fits[0], pairs[0], fits[0][-1]
    scaled = first[:-1].transform(samples.features)[..., None]
    target = (samples.measured - regressor.target_low_) / regressor.target_span_
    network = keras.models.clone_model(looped_network(regressor))
    network.compile(keras.optimizers.Adam(1e-4, 0.95, 0.999), "mse")

    def fit() -> None:
        network.fit(
            scaled[rows], target[rows], 32, len(regressor.losses_[0]), 0, validation_split=0.05
        )
        network.fit(scaled[rows], target[rows], 32, len(regressor.losses_[1]), 0)

    theirs = race({"Keras fit": fit}, 0)["Keras fit"] * sum(epochs) / epochs[0]
    errors = (
        first.predict(samples.features[test]) - samples.measured[test],
        (network.predict_on_batch(scaled[test])[:, 0] - target[test]) * regressor.target_span_,
    )
    print("RMSE of the first split, ours and Keras's:", *(f"{np.std(e):.2f}" for e in errors))
    yield "Ten Monte Carlo splits of ConvGRU, 640 rows", ours | {"Keras fit": theirs}


def other_compilers() -> Iterator[Result]:
    """tl2cgen, lleaves and LiteRT, each in a process of the Python in PULSECRETE_PEERS."""
    python = os.environ.get("PULSECRETE_PEERS")
    if not python:
        print("tl2cgen, lleaves and LiteRT are skipped: docs/speed.md says how to add them.")
        return
    from benchmarks.compilers import time_compilers

    stack_run, stack_file, _ = fitted("stack", "rac")
    network_run, network_file, _ = fitted("convgru", "lwac")
    for name, run, ours in (
        ("stack", stack_run, stack_file),
        ("network", network_run, network_file),
    ):
        for size in SIZES[:3:2]:
            rows = rows_of(run, size)
            peers = time_compilers(python, run, rows, size == 1, STORE / f"{name}-compiled")
            yield f"The {name}, {size} rows", race({"ours": paced(size, bare(ours), rows)}) | peers


def main(names: list[str]) -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    parts = (networks, stack, shipped, commands, explanations, training, other_compilers)
    with threadpool_limits(1):
        for part in (part for part in parts if part.__name__ in names or not names):
            for work, times in part():
                ours = times.pop("ours")
                peers = "; ".join(
                    f"{n} {t * 1e3:.4g} ms ({t / ours:.2f}x)" for n, t in times.items()
                )
                print(f"{work}: ours {ours * 1e3:.4g} ms; {peers}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
