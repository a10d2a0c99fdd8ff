"""Our speed beside the peers', one thread each: python -m benchmarks.speed [PART...]"""

import compileall
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas
import shap
from threadpoolctl import threadpool_limits

import pulsecrete
from benchmarks.compilers import PEERS_PYTHON, SKIPPED, time_compilers
from benchmarks.runs import STORE, bare, fitted, paced, rows_of
from benchmarks.stock import litert, looped_network
from benchmarks.timing import COMMAND, Work, peak_megabytes, process, race, report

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


def networks() -> Iterator[Result]:
    for task in ("lwac", "upv"):
        run, ours, stock = fitted("convgru", task)
        keras_model = looped_network(run.estimator[-1].network())
        for size in SIZES[:3]:
            rows = rows_of(run, size)
            scaled = run.estimator[:-1].transform(rows).astype(np.float32)[..., None]
            contenders = {
                "ours": paced(size, bare(ours), rows),
                "stock tf2onnx": paced(size, bare(stock), scaled),
                "Keras": paced(size, keras_model.predict_on_batch, scaled),
            }
            if task == "lwac":
                contenders["LiteRT"] = paced(size, litert(run.estimator[-1]), scaled)
            yield f"ConvGRU graph, {task}, {size} rows", race(contenders, 3)


def stack() -> Iterator[Result]:
    run, ours, stock = fitted("stack", "rac")
    print(f"Stack: {ours.stat().st_size / 1e6:.1f} MB, stock {stock.stat().st_size / 1e6:.1f} MB")
    for size in SIZES[:3]:
        rows = rows_of(run, size)
        contenders = {
            "ours": paced(size, bare(ours), rows),
            "stock conversion": paced(size, bare(stock), rows.astype(np.float32)),
            "native libraries": paced(size, run.estimator.predict, rows),
        }
        yield f"The paper's stack, {size} rows", race(contenders, 3 if size < 1000 else 12)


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


def other_compilers() -> Iterator[Result]:
    if not PEERS_PYTHON:
        print(SKIPPED)
        return
    run, ours, _ = fitted("stack", "rac")
    for size in SIZES[:3:2]:
        times = time_compilers(run, ours, rows_of(run, size), size == 1, STORE / "stack-compiled")
        yield f"The paper's stack, {size} rows", times


def main(names: list[str]) -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    parts = (networks, stack, shipped, commands, explanations, other_compilers)
    with threadpool_limits(1):
        for part in (part for part in parts if part.__name__ in names or not names):
            for work, times in part():
                report(work, times)


if __name__ == "__main__":
    main(sys.argv[1:])
