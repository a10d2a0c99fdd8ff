"""An embedded model's C beside its peers, one reading at a time: python -m benchmarks.in_c"""

import ctypes
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from xgboost import XGBRegressor

import pulsecrete
from benchmarks.compilers import PEERS_PYTHON, SKIPPED, run_child, save_for_treelite
from benchmarks.runs import STORE, bare, fitted, rows_of, samples_of
from benchmarks.stock import litert
from benchmarks.timing import Work, in_turn, race, report
from pulsecrete.core.arrays import Floats
from pulsecrete.model import Model
from pulsecrete_export.embedding.native import NativeModel, load_library
from pulsecrete_export.embedding.source import c_source
from pulsecrete_train import Recipe, train

_OUR_LOOP = """
#include "pulsecrete.c"
void each_row(const double *rows, int count, double *found)
{
    for (int i = 0; i < count; i++) {
        pulsecrete_predict(rows + i * PULSECRETE_INPUTS, NULL, found + 3 * i);
    }
}
"""
# As in the header that tl2cgen writes. Its bins replace a row's values, so each call needs a copy.
_TL2CGEN_LOOP = """
#define MEMBER(NAME, TYPE) { \\
    union { int missing; TYPE fvalue; int qvalue; } row[WIDTH]; \\
    TYPE result = 0; \\
    for (int j = 0; j < WIDTH; j++) row[j].fvalue = (TYPE)rows[i * WIDTH + j]; \\
    NAME(row, 0, &result); \\
    *found++ = result; }
typedef void (*Predict)(void *, int, void *);
void each_row(const double *rows, int count, double *found, const Predict *members)
{
    for (int i = 0; i < count; i++) { MEMBERS }
}
"""


def write_source(model: Model, folder: Path) -> Path:
    source = c_source(model, "pulsecrete")
    (folder / "pulsecrete.h").write_text(source.header)
    (folder / "pulsecrete.c").write_text(source.code)
    return folder / "pulsecrete.c"


def loop_in_c(source: Path, options: str, rows: Floats, found: Floats, *more: object) -> Work:
    """The work of all the rows, each in a call of its own."""
    each_row = load_library("gcc", source, options.split()).each_row
    arguments = (rows.ctypes, len(rows), found.ctypes, *more)
    return lambda: each_row(*arguments)


def our_loop(model: Model, options: str, rows: Floats, folder: Path) -> Work:
    write_source(model, folder)
    (folder / "loop.c").write_text(_OUR_LOOP)
    found = np.empty((len(rows), 3))
    work = loop_in_c(folder / "loop.c", options, rows, found)
    work()
    np.testing.assert_allclose(found[:, 0], model.file.run(rows).strength_mpa, atol=0.001)
    return work


def network(folder: Path) -> None:
    run, path, stock = fitted("convgru", "lwac")
    model, rows = pulsecrete.load(path), rows_of(run, 1)
    scaled = run.estimator[:-1].transform(rows).astype(np.float32)[..., None]
    for options in ("-O2", "-O3 -march=native"):
        native = NativeModel(write_source(model, folder), rows.shape[1], "gcc", options.split())
        times = race(
            {
                "loop": our_loop(model, options, rows, folder),
                "stock tf2onnx": in_turn(bare(stock), scaled),
                "ours": in_turn(native.predict_row, rows),
                "LiteRT": in_turn(litert(run.estimator[-1]), scaled),
            },
            4,
        )
        in_c = {"ours": times.pop("loop") / len(rows), "stock tf2onnx": times.pop("stock tf2onnx")}
        report(f"The paper's ConvGRU in C, {options}", in_c)
        report(f"The same from Python, {options}", times)


def stack(folder: Path) -> None:
    """tl2cgen compiles with -O3. It is handed the terms, and gives only the members' estimates."""
    if not PEERS_PYTHON:
        print(SKIPPED)
        return
    run = train(Recipe("tuned-stack"), samples_of("rac"), folds=2)
    model, rows, members = pulsecrete.load("rac-stack"), rows_of(run, 1), run.estimator.members_
    terms = np.ascontiguousarray(
        np.column_stack(run.estimator.terms(rows)).astype(np.float32), float
    )
    compiled = STORE / "tuned-stack-compiled"
    save_for_treelite({str(n): member for n, member in enumerate(members)}, compiled)
    run_child(compiled, "compile")
    calls = " ".join(
        f"MEMBER(members[{n}], {'float' if isinstance(member, XGBRegressor) else 'double'})"
        for n, member in enumerate(members)
    )
    loop = _TL2CGEN_LOOP.replace("MEMBERS", calls).replace("WIDTH", str(terms.shape[1]))
    (folder / "peer.c").write_text(loop)

    contenders = {"ours": our_loop(model, "-O3", rows, folder)}
    for quantize, name in enumerate(("tl2cgen", "tl2cgen with bins")):
        paths = (compiled.resolve() / f"{n}.{quantize}.so" for n in range(len(members)))
        functions = [ctypes.cast(ctypes.CDLL(path).predict, ctypes.c_void_p) for path in paths]
        found, pointers = np.empty((len(rows), len(members))), ctypes.c_void_p * len(members)
        contenders[name] = loop_in_c(folder / "peer.c", "-O3", terms, found, pointers(*functions))
        contenders[name]()
        expected = np.column_stack([member.predict(terms) for member in members])
        np.testing.assert_allclose(np.median(found - expected, axis=0), 0, atol=1e-4)
    report("rac-stack in C", {name: t / len(rows) for name, t in race(contenders, 4).items()})


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        network(Path(temporary))
        stack(Path(temporary))
