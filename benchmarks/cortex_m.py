"""Instructions, flash and stack on a Cortex-M4, beside emlearn: python -m benchmarks.cortex_m

QEMU emulates the chip, and the example firmware's Makefile compiles with -Os. Instructions are the
mean over real rows. Stack is the most that a call used, on those and on the hard rows. Flash is
what a model adds to a program, with libm and the software for doubles.
"""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import pulsecrete
from pulsecrete.core.arrays import Floats
from pulsecrete.core.modelfile.shipped import SHIPPED
from pulsecrete.model import Model
from pulsecrete_export.c.unit import initialiser, literal
from pulsecrete_export.embedding.source import c_source
from pulsecrete_export.embedding.vectors import hard_rows

FIRMWARE = Path(__file__).resolve().parents[1] / "examples" / "firmware"
MEASURE = Path(__file__).with_name("firmware") / "measure.c"
TOOLS = ("make", "arm-none-eabi-gcc", "qemu-system-arm")
_ROWS, _RESULTS = 200, 8
_INTEGER_SCALE = 1000

_OUR_CALL = """
#include <math.h>
#include "pulsecrete.h"
#define CALLS {calls}
static const double rows[] = {rows};
static const double {site};
static double mpa[3];
static void call(int i) {{ pulsecrete_predict(rows + i * PULSECRETE_INPUTS, site, mpa); }}
"""
_EACH_FUNCTION = """
#include "pulsecrete.h"
static double numbers[PULSECRETE_SITE_VALUES];
int main(void)
{
    char text[PULSECRETE_SITE_NAME_SIZE];
#ifdef PULSECRETE_HAS_VELOCITY
    numbers[0] = pulsecrete_velocity(numbers[0], numbers[1], numbers[2]);
#endif
    return pulsecrete_predict(numbers, numbers, numbers) + pulsecrete_site_fits(numbers, 1)
        + pulsecrete_site_label(numbers, text, text);
}
"""
_EMLEARN = """
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#include <stdint.h>
{code}
float peer(const void *row) {{ return forest_predict(row, {width}); }}
"""
_EMLEARN_CALL = """
#define CALLS {calls}
float peer(const void *row);
static const {kind} rows[] = {rows};
static volatile float mpa;
static void call(int i) {{ mpa = peer(rows + i * {width}); }}
"""
_EMLEARN_ALONE = "float peer(const void *); int row[99]; int main(void) { return peer(row) > 0; }"


class Cost(NamedTuple):
    instructions: int
    stack_bytes: int


def missing_tools() -> list[str]:
    return [tool for tool in TOOLS if not shutil.which(tool)]


def make(folder: Path, *arguments: str, uart: str = "") -> str:
    """Run the example's Makefile on an embedded model's folder, and return what is printed."""
    command = ["make", "-s", "-f", str(FIRMWARE / "Makefile"), f"MODEL={folder}", *arguments]
    return subprocess.check_output(command, input=uart, encoding="utf-8", timeout=300)


class Program:
    """A model's C, in a folder of its own."""

    def __init__(self, folder: Path, code: str, header: str = "") -> None:
        self._folder = folder
        (folder / "pulsecrete.c").write_text(code, encoding="utf-8")
        (folder / "pulsecrete.h").write_text(header, encoding="utf-8")

    @classmethod
    def of(cls, model: Model, folder: Path) -> "Program":
        source = c_source(model, "pulsecrete")
        return cls(folder, source.code, source.header)

    def flash_bytes(self, main: str = _EACH_FUNCTION) -> int:
        return self._size(main) - self._size("int main(void) { return 0; }")

    def cost(self, rows: Floats, site: Floats | None = None) -> Cost:
        values = "*const site = 0" if site is None else f"site[] = {_array(site, 'double')}"
        work = _OUR_CALL.format(calls=len(rows), rows=_array(rows, "double"), site=values)
        return self.cost_of(work)

    def cost_of(self, work: str) -> Cost:
        (self._folder / "work.h").write_text(work)
        printed = self._build(MEASURE, "QEMU_OPTIONS=-icount shift=0", "run")
        return Cost(*map(int, printed.split()))

    def _size(self, main: str) -> int:
        (self._folder / "main.c").write_text(main)
        self._build(self._folder / "main.c")
        sizes = subprocess.check_output(["arm-none-eabi-size", self._folder / "firmware.elf"])
        text, data = sizes.splitlines()[1].split()[:2]
        return int(text) + int(data)

    def _build(self, main: Path, *arguments: str) -> str:
        (self._folder / "firmware.elf").unlink(missing_ok=True)
        return make(self._folder, f"MAIN={main}", "FLOAT_PRINTING=", *arguments)


def _array(values: Floats, kind: str) -> str:
    return initialiser(literal(value, kind) for value in values.flat)


def report(name: str, model: Model, folder: Path) -> Floats:
    """The site is made of real results of one study. It returns the rows."""
    from benchmarks.runs import samples_of

    samples = samples_of(model.metadata.task)
    known = dict(zip(samples.names, samples.features.T, strict=True))
    gaps = np.full(len(samples.features), np.nan)
    everything = np.column_stack([known.get(name, gaps) for name in model.input_names])
    random = np.random.default_rng(0)
    rows = random.choice(everything, _ROWS)

    studies, counts = np.unique(samples.study, return_counts=True)
    is_own = (samples.study == studies[counts.argmax()]) & (model.file.run(everything).status == 0)
    tested = random.choice(np.flatnonzero(is_own), _RESULTS, replace=False)
    inputs = zip(model.metadata.inputs, everything[tested].T, strict=True)
    results = {entry.name: values for entry, values in inputs if not entry.categories}
    site = model.calibrate(results | {"measured_mpa": samples.measured[tested]}, "cylinder")

    program, hard = Program.of(model, folder), hard_rows(model.file)
    bare = program.cost(rows)
    on_site = program.cost(random.choice(everything[is_own], _ROWS), site.device_values)
    worst = program.cost(hard), program.cost(hard, site.device_values)
    print(
        f"{name}: {bare.instructions} instructions, and {on_site.instructions} with a site of "
        f"{len(site.device_values)} values; {program.flash_bytes() / 1000:.1f} KB of flash; "
        f"{max(cost.stack_bytes for cost in (bare, on_site, *worst))} bytes of stack",
        flush=True,
    )
    return rows


def forest_beside_emlearn(folder: Path) -> None:
    """emlearn is handed scaled inputs, checks nothing and gives no bounds."""
    with np.errstate():  # emlearn makes numpy raise at an underflow
        import emlearn

    from benchmarks.runs import samples_of
    from pulsecrete_export import export
    from pulsecrete_train import Recipe, train

    run = train(Recipe("rf", {"max_depth": 8}), samples_of("rac"), folds=2)
    export(run, folder / "rf.onnx")
    rows = report("rf, max_depth=8", pulsecrete.load(folder / "rf.onnx"), folder)
    steps, forest = run.estimator[:-1], run.estimator[-1]
    scaled = steps.transform(run.record.envelope.fill_none(rows))
    os.environ["C_INCLUDE_PATH"] = emlearn.includedir
    _report_emlearn(emlearn.convert(forest, method="inline", dtype="float"), scaled, folder)
    for tree in forest.estimators_:  # emlearn leaves it to its user to fill an integer's range
        tree.tree_.threshold[:] *= _INTEGER_SCALE
    for method in ("inline", "loadable"):
        converted = emlearn.convert(forest, method=method, dtype="int16_t")
        _report_emlearn(converted, scaled * _INTEGER_SCALE, folder)


def _report_emlearn(converted: Any, rows: Floats, folder: Path) -> None:
    kind, width = converted.dtype, rows.shape[1]
    # It reads floats from an array of bytes, which faults on this chip unless that is aligned.
    aligned = "static const __attribute__((aligned(4))) uint8_t"
    code = converted.save(name="forest").replace("static const uint8_t", aligned)
    program = Program(folder, _EMLEARN.format(code=code, width=width))
    work = _EMLEARN_CALL.format(calls=len(rows), kind=kind, rows=_array(rows, kind), width=width)
    print(
        f"  emlearn, {converted.method} in {kind}: {program.cost_of(work).instructions} "
        f"instructions; {program.flash_bytes(_EMLEARN_ALONE) / 1000:.1f} KB of flash"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        forest_beside_emlearn(Path(temporary))
        for shipped in SHIPPED:
            report(shipped, pulsecrete.load(shipped), Path(temporary))
