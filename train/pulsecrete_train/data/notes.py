"""Messages about the training tables."""

import math
from collections.abc import Callable

from pulsecrete.core.api import Note, Template, Voice, cols, plural

Listener = Callable[[Note], None]
BadLines = tuple[tuple[int, tuple[Note, ...]], ...]  # each line's number, and what is wrong with it

_LINES_SHOWN = 3


HEADERS_READ = Template("headers_read", "source described", "{source}: read {described}.")
COLUMNS_UNREAD = Template("columns_unread", "source listed", "{source}: left unread: {listed}.")


class RowsCautioned(Note, frozen=True):
    code = "rows_cautioned"
    source: str
    rows: int
    line: int
    example: Note

    def finding(self, voice: Voice) -> str:
        others = f" So it is for {plural(self.rows, 'row')} in all." if self.rows > 1 else ""
        return f"{self.source}, line {self.line}: {self.example.finding(voice)}.{others}"


GIVES_TARGET_AWAY = Template(
    "gives_target_away",
    "names",
    "these columns give the target away, as they track it almost exactly: {names:names}. "
    "A model would score well and be of no use",
    advice="leave them out, or name one to keep that is truly known before the test",
)
BASES_DIFFER = Template(
    "bases_differ",
    "found",
    "tables joined for training must share one basis, as a cube reads about 20% above a "
    "cylinder ({found})",
    advice="convert the strengths first",
)
EARLIER_RUN = Template(
    "earlier_run",
    "folder",
    "{folder} already holds a run",
    advice="choose a new folder, or say that it is to be replaced",
)
INPUTS_FOUND = Template("inputs_found", "names", "Inputs: {names:names}.")
BASIS_ASSUMED = Template(
    "basis_assumed",
    "source basis",
    "{source}: its strengths are taken to be on the same basis as the others' ({basis}).",
)


class CoresConverted(Note, frozen=True):
    code = "cores_converted"
    source: str
    cores: int
    shape: str
    standard: str
    factors: tuple[float, float]  # the least and the greatest
    cautions: tuple[Note, ...]

    def finding(self, voice: Voice) -> str:
        least, greatest = (f"{factor:.2f}" for factor in self.factors)
        factors = (
            f"a factor of {least}" if least == greatest else f"factors of {least} to {greatest}"
        )
        converted = (
            f"{self.source}: converted {plural(self.cores, 'core')} to {self.shape} strength "
            f"by {self.standard}, with {factors}."
        )
        return " ".join([converted, *map(voice.sentence, self.cautions)])


class UnusableStrength(Note, frozen=True):
    """It names no column, as with a target of the user's own the header may be anything."""

    code = "unusable_strength"

    value: float

    def finding(self, voice: Voice) -> str:
        if math.isnan(self.value):
            return "the measured strength is empty"
        limits = voice.span(cols.MEASURED.limits, cols.MEASURED.unit)
        return f"the measured strength is {self.value:g}, outside {limits}"


class RowsLeftOut(Note, frozen=True):
    code = "rows_left_out"
    source: str
    lines: BadLines
    total: int

    def finding(self, voice: Voice) -> str:
        count = f"{len(self.lines)} of {self.total} rows"
        return f"{self.source}: {count} are left out of training.{_first(self.lines, voice)}"


class NoUsableRow(Note, frozen=True):
    code = "no_usable_row"
    source: str
    lines: BadLines

    def finding(self, voice: Voice) -> str:
        return f"No row of {self.source} can be trained on.{_first(self.lines, voice)}"


class TooMuchLost(Note, frozen=True):
    code = "too_much_lost"
    source: str
    lines: BadLines
    total: int

    def finding(self, voice: Voice) -> str:
        return (
            f"{self.source}: {len(self.lines)} of {self.total} tested rows cannot be used, so the "
            "table is probably misread. Check its units and columns, or remove those rows."
            f"{_first(self.lines, voice)}"
        )


def _first(lines: BadLines, voice: Voice) -> str:
    return "".join(f"\n  line {line}: {voice.joined(why)}" for line, why in lines[:_LINES_SHOWN])
