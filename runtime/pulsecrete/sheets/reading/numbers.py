"""Numbers as people type them: either decimal mark, grouped thousands, a unit after them."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note
from pulsecrete.core.units import PERCENT, Unit, plain, spellings, squash
from pulsecrete.sheets.reading import notes

# These say that there is a value and that it is not known, which is not to say none.
_UNKNOWN = {"?", "unknown", "#n/a", "tbd", "tbc"}
NOTHING = {"", "-", "--", "---", "–", "—", "−", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat"}
NOTHING |= {"none", "nil", "null"}
_EMPTY = NOTHING | _UNKNOWN
_INCH_FRACTION = r"(?:(\d{1,3})[ -])?([1-9]\d?)/(2|4|8|16) ?(in|inch|inches)?\.?"
_RAISED = r"[\d.,][²³¹⁰-⁹₀-₉¼-¾]"  # a footnote mark, which would fold into a digit
_NUMBER = re.compile(r"'?([-+−]?) ?([\d.,](?:[\d.,'’ ]*\d)?[.,]?)(e[-+]?\d+)? ?(\D.*)?", re.ASCII)
_ONLY_PLAIN = re.compile(r"[-+.\de\0]*", re.ASCII)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’ ])(?:\d{2,3}\1)*\d{3}")
_STRENGTH_CLASS = r"c ?(\d{1,3}) ?/ ?(\d{1,3})"
# A column whose plain values are this large holds thousands, not decimals.
_HOLDS_THOUSANDS = 500
_IN_THOUSANDS = ("psi", "ft/s", "lbf")  # "5,290" of these has no decimal comma

Rows = Iterator[tuple[int, list[str]]]  # each with its line number


class ExactCell(str):
    """A cell that was stored as a number, so that its point is a decimal point."""

    __slots__ = ()


class UncalculatedCell(str):
    """A formula with no stored result. It shows as empty, and refuses a row that needs it."""

    __slots__ = ()


class Notation(NamedTuple):
    """What is known of a table's decimal mark."""

    mark: str | None = None
    point_is_likely: bool = True

    @classmethod
    def from_marks(cls, marks: set[str], point_is_likely: bool = True) -> "Notation":
        """One mark holds for a whole table or form, if `find_marks` found only that one."""
        return cls(min(marks) if len(marks) == 1 else None, point_is_likely and "," not in marks)


class Dialect(NamedTuple):
    """How a CSV file is written."""

    delimiter: str = ","
    mark: str = "."


def to_cell(value: object) -> str:
    """A value from Python, as the text of a cell."""
    if isinstance(value, float):
        return ExactCell(repr(float(value)).removesuffix(".0"))
    return "" if value is None else str(value)


def excerpt(cell: str) -> str:
    """As much of a cell as a message shows."""
    return cell.strip()[:40]


def is_empty(cell: str) -> bool:
    """Whether the cell is blank, or says so in words."""
    return cell.strip().lower() in _EMPTY


def is_number(cell: str) -> bool:
    """Whether the cell is a number and nothing else, in any notation."""
    match = _NUMBER.fullmatch(plain(cell).strip())
    return match is not None and not match[4] and bool(_meanings(match[2]))


def find_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks of those cells that can be read in only one way."""
    marks: set[str] = set()
    for cell in set(cells):
        if ("," in cell or "." in cell) and not isinstance(cell, ExactCell) and is_number(cell):
            meanings = _meanings(cell.strip().lstrip("+-−'"))
            if len(meanings) == 1:
                marks.update(meanings)
    return marks - {""}


def parse_numbers(
    cells: Sequence[str], column: Column, unit: Unit, notation: Notation
) -> tuple[Floats, dict[int, Note]]:
    """The cells in the column's own unit, and why each unreadable row is so."""
    point_is_decimal = notation.mark == "." or (not notation.mark and notation.point_is_likely)
    joined = "\0".join(cells)
    simple = point_is_decimal or "." not in joined
    texts = cells
    if simple and notation.mark == "," and "," in joined:
        joined = joined.replace(",", ".")
        texts = joined.split("\0")
    if simple and _ONLY_PLAIN.fullmatch(joined) and len(texts) == len(cells):
        if "" in texts:
            texts = [text or "nan" for text in texts]
        with suppress(ValueError):
            return np.fromiter(map(float, texts), float, len(texts)) * unit.factor, {}

    whole = [int(cell) for cell in cells[:1000] if cell.isdecimal() and len(cell) < 10]
    holds_thousands = bool(whole) and np.median(whole) >= _HOLDS_THOUSANDS
    values, unreadable = np.full(len(cells), np.nan), {}
    known: dict[str, float | Note] = {}
    for row, cell in enumerate(cells):
        is_exact = isinstance(cell, ExactCell)
        if is_exact and not cell.endswith(PERCENT):
            values[row] = float(cell) * unit.factor
            continue
        if cell not in known:
            own_notation = Notation(".") if is_exact else notation
            known[cell] = _parse(cell, column, unit, own_notation, bool(holds_thousands))
        result = known[cell]
        if isinstance(result, Note):
            unreadable[row] = result
        else:
            values[row] = result
    return values, unreadable


@lru_cache(maxsize=1 << 14)  # cells recur from block to block
def _parse(
    cell: str, column: Column, unit: Unit, notation: Notation, holds_thousands: bool
) -> float | Note:
    """The cell's value, or what is wrong with it."""
    typed = excerpt(cell)
    can_be_none = column.is_share or (column.unit == "kg/m3" and column.limits[0] == 0)
    if can_be_none and cell.strip().lower() in _UNKNOWN:
        return notes.NOT_AN_AMOUNT(column.name, typed)
    if is_empty(cell):
        return math.nan
    text = "" if re.search(_RAISED, cell) else " ".join(plain(cell).split())
    inches = re.fullmatch(_INCH_FRACTION, text)
    if inches and column.unit == "mm" and (inches[4] or unit.symbol == "in"):
        whole, numerator, denominator = (int(part or 0) for part in inches.groups()[:3])
        return (whole + numerator / denominator) * spellings("mm")["in"].factor
    grade = re.fullmatch(_STRENGTH_CLASS, text) if column.takes_class else None
    if grade and int(grade[1]) < int(grade[2]):
        return float(grade[1])
    match = _NUMBER.fullmatch(text)
    meanings = _meanings(match[2]) if match else {}
    if match is None or not meanings:
        return notes.NOT_A_NUMBER(column.name, typed)
    sign, digits, exponent, suffix = match.groups("")
    if squash(suffix) == "percent":
        if not column.unit:  # a ratio, unless a user's own column is in percent
            unit = Unit(PERCENT, 1 if PERCENT in column.name else 0.01)
        elif not column.unit.startswith(PERCENT) and digits.strip("0.,"):
            return notes.PERCENT_CELL(column.name, typed, column.unit)
    elif suffix:
        if not squash(suffix) or squash(suffix) not in column.units:
            return notes.UNKNOWN_UNIT(column.name, typed)
        unit = column.units[squash(suffix)]
    scale = unit.factor * (-1 if sign in ("-", "−") else 1)
    values = {mark: float(text + exponent) * scale for mark, text in meanings.items()}
    if len(values) == 1:
        return values.popitem()[1]
    if notation.mark:
        return values[notation.mark]

    own_mark, other_mark = (".", ",") if "." in digits else (",", ".")
    as_decimal, as_thousands = values[own_mark], values[other_mark]
    low, high = column.limits
    if low <= as_decimal <= high < as_thousands:
        return as_decimal
    if "." in digits and notation.point_is_likely:
        return as_decimal
    if holds_thousands or unit.symbol in _IN_THOUSANDS:
        return as_thousands
    return notes.AMBIGUOUS_NUMBER(column.name, typed, as_decimal, as_thousands)


def _meanings(digits: str) -> dict[str, str]:
    """For each decimal mark under which the digits are a number, that number in Python's form."""
    if digits.isdecimal():
        return {"": digits}
    meanings = {}
    for mark in ".,":
        whole, _, fraction = digits.partition(mark)
        if not (whole or fraction) or (fraction and not fraction.isdecimal()):
            continue
        if not whole or whole.isdecimal() or _GROUPED.fullmatch(whole):
            meanings[mark] = f"{re.sub('[^0-9]', '', whole)}.{fraction}"
    if len(meanings) == 2 and not _EITHER_WAY.fullmatch(digits):
        return {"": meanings["."]}  # grouped by spaces or apostrophes
    return meanings
