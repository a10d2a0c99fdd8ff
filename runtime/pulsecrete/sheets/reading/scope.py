"""Concrete that a model is not for. A column whose role says so refuses its row."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pulsecrete.core import other_concrete as other
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import SAYS_YES, Column
from pulsecrete.core.notes import Note
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.scope import DENSITY_COLUMN, LIMITS, TEMPERATURE_COLUMN, Scope
from pulsecrete.core.units import Unit, spellings, squash
from pulsecrete.sheets.reading.notes import MENTIONS_OTHER_CONCRETE
from pulsecrete.sheets.reading.numbers import Notation, excerpt, parse_numbers
from pulsecrete.sheets.reading.recognition import has_any, known_as, look_up, split
from pulsecrete.sheets.reading.vocabulary import listed, phrases

_KIND = other.WEIGHT.name
SCOPE_ENTRIES = frozenset({_KIND, *LIMITS})

_WEIGHTS = {"light": other.LIGHTWEIGHT, "heavy": other.HEAVYWEIGHT}
_DENIED = r"\b(no|not|non|without)[\W_]*(light|lw|heavy)\w*"
_LIGHTWEIGHT_CLASS = r"lc ?\d+/\d+"
_FIRST_NUMBER = r"\d+(?:[.,]\d+|[ '\u00a0\u202f]\d{3}\b)?"
_IS_NEGATIVE = r"\D*(minus|[-−–]) ?\d|\s*\([\d.,]+\)|\s*[\d.,]+[-−]\s*$"

Stated = tuple[dict[str, Floats], dict[int, Note]]  # SCOPE_NUMBERS by name, and the refused rows


class Limiting(NamedTuple):
    """A column that is no input of the model, and may yet put a row outside its scope."""

    header: str
    entries: list[str]

    @property
    def may_be_an_amount(self) -> bool:
        """Numbers under "Aggregate" tell no kind of concrete."""
        return self.entries == [_KIND] and "flags" not in known_as(self.header).values()


def limiting_columns(headers: Mapping[int, str], scope: Scope) -> dict[int, Limiting]:
    wanted = (*scope.quantities, *([_KIND] if scope.is_normal_weight else []))
    found = {}
    for position, header in sorted(headers.items(), key=lambda item: item[1]):
        entries = [entry for entry in wanted if entry in known_as(header)]
        if "curing" not in split(header) or not look_up(split(header.partition("(")[0])):
            entries = [entry for entry in entries if not has_any(header, "unless", entry)]
        if entries:
            found[position] = Limiting(header, entries)
    return found


def read_scope(
    readings: Readings, scope: Scope, column: Limiting, cells: Sequence[str], notation: Notation
) -> None:
    """Refuse the rows whose cell is outside the scope, or keep what specimens may vouch for."""
    by_row = readings.out_of_scope if scope.yields_to_specimens else readings.faults
    for entry in column.entries if cells else ():
        if entry == _KIND:
            numbers, refusals = _kinds(column.header, cells)
        else:
            numbers, refusals = _quantities(entry, column.header, cells, notation)
        for row, refusal in refusals.items():
            by_row.setdefault(row, []).append(refusal)
        for name, values in numbers.items() if scope.yields_to_specimens else ():
            earlier, (low, high) = readings.column(name), other.ORDINARY[name]
            counts = np.isnan(earlier) | (values < low) | (values > high)  # of two, the one outside
            values = np.where(counts, values, earlier)
            readings.numbers[name] = np.fmax(earlier, values) if name == _KIND else values


def _kinds(header: str, cells: Sequence[str]) -> Stated:
    is_flag = known_as(header).get(_KIND) == "flags"
    codes, notes = {}, {}
    for cell in set(cells):
        text = header if is_flag and cell.strip().lower() in SAYS_YES else cell
        letters = "".join(filter(str.isalpha, split(text)))
        whole = (kind for kind in _WEIGHTS if letters in listed(kind))
        if kind := next(whole, None) or _kind_named(text):
            codes[cell] = _WEIGHTS[kind]
            notes[cell] = other.OtherConcrete(cell.strip()[:100], kind == "light", header)
        elif any(map(str.isalpha, cell)):
            codes[cell] = other.NORMAL_WEIGHT
    weights = np.array([codes.get(cell, np.nan) for cell in cells], dtype=float)
    return {_KIND: weights}, {row: notes[cell] for row, cell in enumerate(cells) if cell in notes}


def _quantities(entry: str, header: str, cells: Sequence[str], notation: Notation) -> Stated:
    """A cell with no number says nothing."""
    convert = _in_kg_m3 if entry == "density" else _in_celsius
    typed, unreadable = parse_numbers(cells, Column("number"), Unit("", 1), notation)
    values, (low, high) = convert(typed, header), LIMITS[entry]
    for row in unreadable:  # such as "20 ± 2" or "5 °F"
        if first := re.search(_FIRST_NUMBER, cells[row]):
            size = float(re.sub(r"[\s']", "", first[0]).replace(",", "."))
            number = -size if re.match(_IS_NEGATIVE, cells[row]) else size
            values[row] = convert(np.array([number]), f"{header} {cells[row]}")[0]
    refusals: dict[int, Note] = {}
    for row in np.flatnonzero((values < low) | (values > high)).tolist():
        value, stated = float(values[row]), excerpt(cells[row])
        if entry == "density":
            refusals[row] = other.OtherConcrete(stated, value < low, header)
        else:
            refusals[row] = other.OtherTemperature(header, stated, value, (low, high))
    if entry != "density":
        return {TEMPERATURE_COLUMN: values}, refusals
    codes = [other.LIGHTWEIGHT, other.HEAVYWEIGHT, other.NORMAL_WEIGHT]
    weights = np.select([values < low, values > high, values > 0], codes, np.nan)
    return {DENSITY_COLUMN: values, _KIND: weights}, refusals


def add_cautions(readings: Readings, scope: Scope, header: str, cells: Sequence[str]) -> None:
    """To the rows whose text mentions another kind of concrete, which may be a neighbour's."""
    text = "\n".join(cells).lower() if scope.is_normal_weight else ""
    # Looking for one letter is many times quicker than looking for a word.
    letters = {letter for letter in set("".join(_clues())) if letter in text}
    if any(letters.issuperset(clue) and clue in text for clue in _clues()):
        found = set(filter(_kind_named, set(cells)))
        for row, cell in enumerate(cells):
            if cell in found:
                caution = MENTIONS_OTHER_CONCRETE(header.strip(), cell.strip()[:100])
                readings.cautions[row].append(caution)


@cache
def _clues() -> set[str]:
    """Each mention holds one of these."""
    return {"lc", *(p.split()[0][:5] for p in phrases("lightweight") + phrases("heavyweight"))}


def _kind_named(cell: str) -> str | None:
    text = re.sub(_DENIED, "", cell.lower())
    return next((kind for kind in _WEIGHTS if _mentions(kind).search(text)), None)


@cache
def _mentions(kind: str) -> re.Pattern[str]:
    names = [phrase.replace(" ", r"[\W_]?") for phrase in phrases(f"{kind}weight")]
    names += [_LIGHTWEIGHT_CLASS] if kind == "light" else []
    return re.compile(rf"\b({'|'.join(names)})(?![a-z])")


def _in_kg_m3(values: Floats, text: str) -> Floats:
    """But for lb/yd3, the size of a concrete's density tells its unit."""
    units = spellings("kg/m3")
    values = np.where(values > 0, values, np.nan)
    if re.search("yd3|cuyd|pcy|lbs?cy", squash(text)):
        return values * units["pcy"].factor
    is_in = {1000.0: values < 7, 101.97: values < 60, units["pcf"].factor: values < 260}
    return values * np.select(list(is_in.values()), list(is_in), 1.0)


def _in_celsius(values: Floats, text: str) -> Floats:
    if re.search(r"(?i)(\b|_|º|deg)f\b|℉|fahrenheit", text):
        return (values - 32) / 1.8
    if re.search(r"(?i)(\b|_)k\b|kelvin", text):
        return values - 273.15
    return values
