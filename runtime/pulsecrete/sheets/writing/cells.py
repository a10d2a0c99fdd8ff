"""How a result's column shows as text, in every output format."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.sheets.reading.numbers import ExactCell

# A block is a list of columns. Each is a sequence of text cells or a numeric array.
Blocks = Iterable[Sequence[Any]]

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,20})?")
_MOST_UNITS = 2**32


def plain_number(cell: str, mark: str) -> str:
    """The cell with a decimal point, if it is a bare number in a table with this decimal mark."""
    if mark != "." and not isinstance(cell, ExactCell):
        if "." in cell:  # as in 1.080, which is a thousand and eighty there
            return ""
        cell = cell.replace(mark, ".")
    return cell if _PLAIN_NUMBER.fullmatch(cell) else ""


def as_text(column: Any, decimals: int, mark: str = ".") -> Sequence[str]:
    if not is_numeric(column):
        return column
    if column.dtype.kind != "f":
        if len(column) and column.min() == column.max():
            return [str(column[0])] * len(column)
        values, positions = np.unique(column, return_inverse=True)
        return np.array(list(map(str, values.tolist())), dtype=object)[positions].tolist()
    return _fixed_point(column, decimals).replace(".", mark).split("\n")[:-1]


def _fixed_point(values: Floats, decimals: int) -> str:
    """A line for each value, as "%.4f" gives it for four decimals, and an empty one for NaN."""
    is_empty = np.isnan(values)
    with np.errstate(all="ignore"):
        scaled = np.where(is_empty, 0.0, values.astype(float)) * 10.0**decimals
        units = np.rint(scaled)
        # A product that is a tie may have been rounded to one, from either side.
        is_plain = ~np.signbit(scaled) & (units < _MOST_UNITS) & (np.abs(scaled - units) < 0.5)
    if not is_plain.all():
        return ((f"%.{decimals}f\n" * len(values)) % tuple(values.tolist())).replace("nan", "")

    # A digit at a time for all rows is several times as fast. NUL stands for no character.
    rest = units.astype(np.uint32)
    characters = [np.full(len(values), ord("\n"), np.uint8)]
    for place in range(max(len(str(rest.max(initial=0))), decimals + 1)):
        if 0 < place == decimals:
            characters.append(np.full(len(values), ord("."), np.uint8))
        tens = rest // 10
        digits = (rest - 10 * tens).astype(np.uint8) + ord("0")
        characters.append(digits * (rest > 0) if place > decimals else digits)
        rest = tens
    lines = np.column_stack(characters[::-1])
    lines[is_empty, :-1] = 0
    return lines.tobytes().replace(b"\0", b"").decode()


def is_numeric(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "fiu"
