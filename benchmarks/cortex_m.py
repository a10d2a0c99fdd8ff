"""Flash and stack on a Cortex-M4, as QEMU emulates one: python -m benchmarks.cortex_m

Flash is what a model adds to a program, with libm and the software for doubles. Stack is the most
that a call used over the hard rows, with and without a site.
"""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pulsecrete
from pulsecrete.core.modelfile.shipped import SHIPPED
from pulsecrete.model import Model
from pulsecrete_export.c.unit import initialiser, literal
from pulsecrete_export.embedding.source import c_source
from pulsecrete_export.embedding.trial import made_up_site
from pulsecrete_export.embedding.vectors import hard_rows

FIRMWARE = Path(__file__).resolve().parents[1] / "examples" / "firmware"
TOOLS = ("make", "arm-none-eabi-gcc", "qemu-system-arm")

_NO_MODEL = "int main(void) { return 0; }"
_EACH_FUNCTION = """
#include "pulsecrete.h"
static double numbers[PULSECRETE_SITE_VALUES];
int main(void)
{
#ifdef PULSECRETE_HAS_VELOCITY
    numbers[0] = pulsecrete_velocity(numbers[0], numbers[1], numbers[2]);
#endif
    return pulsecrete_predict(numbers, numbers, numbers) + pulsecrete_site_fits(numbers, 1);
}
"""
_STACK = """
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include "board.h"
#include "pulsecrete.h"
#define PAINT 0xA5A5A5A5u
#define WORDS 16384
static const double rows[] = ROWS, site[] = SITE;
int main(void)
{
    volatile uint32_t *top;
    double mpa[3];
    char text[20];
    int used = WORDS;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int i = 1; i <= WORDS; i++) top[-i] = PAINT;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i += PULSECRETE_INPUTS) {
        pulsecrete_predict(rows + i, NULL, mpa);
        pulsecrete_predict(rows + i, site, mpa);
    }
    while (top[-used] == PAINT) used--;
    snprintf(text, sizeof text, "%d", 4 * used);
    uart_write(text);
}
"""


class Footprint(NamedTuple):
    flash_bytes: int
    stack_bytes: int


def missing_tools() -> list[str]:
    return [tool for tool in TOOLS if not shutil.which(tool)]


def make(folder: Path, *arguments: str, uart: str = "") -> str:
    """Run the example's Makefile on an embedded model's folder, and return what is printed."""
    command = ["make", "-s", "-f", str(FIRMWARE / "Makefile"), f"MODEL={folder}", *arguments]
    return subprocess.check_output(command, input=uart, text=True, timeout=120)


def footprint(model: Model) -> Footprint:
    source, rows = c_source(model, "pulsecrete"), hard_rows(model.file)
    stack = _STACK
    for name, values in (("ROWS", rows), ("SITE", made_up_site(model, rows).device_values)):
        stack = stack.replace(name, initialiser(literal(x, "double") for x in values.flat))
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "pulsecrete.c").write_text(source.code)
        (folder / "pulsecrete.h").write_text(source.header)

        def build(main: str, *targets: str) -> str:
            (folder / "main.c").write_text(main)
            return make(folder, "-B", f"MAIN={folder / 'main.c'}", "FLOAT_PRINTING=", *targets)

        def flash(main: str) -> int:
            build(main)
            sizes = subprocess.check_output(["arm-none-eabi-size", folder / "firmware.elf"])
            text, data = sizes.splitlines()[1].split()[:2]
            return int(text) + int(data)

        return Footprint(flash(_EACH_FUNCTION) - flash(_NO_MODEL), int(build(stack, "run")))


if __name__ == "__main__":
    for name in SHIPPED:
        flash_bytes, stack_bytes = footprint(pulsecrete.load(name))
        print(f"{name}: {flash_bytes / 1000:.1f} KB of flash, {stack_bytes / 1000:.1f} KB of stack")
