"""Concrete that a model is not for. A column whose role says so refuses its row."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import SAYS_YES, Column
from pulsecrete.core.notes import Note, Template
from pulsecrete.core.other_concrete import (
    HEAVYWEIGHT,
    LIGHTWEIGHT,
    NORMAL_WEIGHT,
    WEIGHT,
    OtherConcrete,
    OtherTemperature,
)
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import CONCRETE_TYPE
from pulsecrete.core.tasks.scope import DENSITY_COLUMN, LIMITS, TEMPERATURE_COLUMN, Scope
from pulsecrete.core.units import Unit, spellings, squash
from pulsecrete.sheets.reading.numbers import Notation, excerpt, parse_numbers
from pulsecrete.sheets.reading.recognition import has_any, known_as, look_up, split
from pulsecrete.sheets.reading.vocabulary import listed, phrases

SCOPE_ENTRIES = frozenset({CONCRETE_TYPE.name, *LIMITS})

_DENIED = r"\b(no|not|non|without)[\W_]*(light|lw|heavy)\w*"
_LIGHTWEIGHT_CLASS = r"lc ?\d+/\d+"
_FIRST_NUMBER = r"\d+(?:[.,]\d+|[ '\u00a0\u202f]\d{3}\b)?"
_IS_NEGATIVE = r"\D*(minus|[-−–]) ?\d|\s*\([\d.,]+\)|\s*[\d.,]+[-−]\s*$"

MENTIONS_OTHER_CONCRETE = Template(
    "mentions_other_concrete",
    "header text",
    "{header!r} says {text!r}, and the model is for normal-weight concrete",
    advice="if that is this concrete, do not use the estimate",
)


def scope_entries(header: str, scope: Scope) -> list[str]:
    """What a header states of those things that limit the scope."""
    known = known_as(header)
    wanted = (*scope.quantities, *([CONCRETE_TYPE.name] if scope.is_normal_weight else []))
    is_whole = "curing" in split(header) and bool(look_up(split(header.partition("(")[0])))
    return [e for e in wanted if e in known and (is_whole or not has_any(header, "unless", e))]


def read_scope(
    readings: Readings,
    scope: Scope,
    entry: str,
    header: str,
    cells: Sequence[str],
    notation: Notation,
) -> None:
    """Refuse the rows whose cell is outside the scope, or keep what specimens may vouch for."""
    if entry in LIMITS:
        values = _values(entry, header.strip(), cells, notation)
        refusals = _refusals_by_value(entry, header.strip(), cells, values)
    else:
        values, refusals = _weights(entry, header, cells)
    for row, refusal in refusals:
        by_row = readings.out_of_scope if scope.yields_to_specimens else readings.faults
        by_row.setdefault(row, []).append(refusal)
    if not scope.yields_to_specimens:
        return
    if entry in LIMITS:  # of two columns, the one that is outside counts
        name = DENSITY_COLUMN if entry == "density" else TEMPERATURE_COLUMN
        low, high = LIMITS[entry]
        earlier = readings.column(name)
        counts = np.isnan(earlier) | (values < low) | (values > high)
        readings.numbers[name] = np.where(counts, values, earlier)
        if entry != "density":
            return
        by_density = [values < low, values > high, values > 0]
        values = np.select(by_density, [LIGHTWEIGHT, HEAVYWEIGHT, NORMAL_WEIGHT], np.nan)
    readings.numbers[WEIGHT.name] = np.fmax(readings.column(WEIGHT.name), values)


def _weights(
    entry: str, header: str, cells: Sequence[str]
) -> tuple[Floats, Iterator[tuple[int, Note]]]:
    """Each row's code, and the rows that are not of normal weight."""
    is_flag = known_as(header).get(entry) == "flags"
    codes, found = {}, {}
    for cell in set(cells):
        text = header if is_flag and cell.strip().lower() in SAYS_YES else cell
        letters = "".join(filter(str.isalpha, split(text)))
        whole = (kind for kind in ("light", "heavy") if letters in listed(kind))
        if kind := next(whole, None) or _kind_named(text):
            codes[cell] = LIGHTWEIGHT if kind == "light" else HEAVYWEIGHT
            found[cell] = OtherConcrete(cell.strip()[:100], kind == "light", header.strip())
        elif any(map(str.isalpha, cell)):
            codes[cell] = NORMAL_WEIGHT
    refusals = (
        (row, found[cell]) for row, cell in enumerate(cells if found else ()) if cell in found
    )
    return np.array([codes.get(cell, np.nan) for cell in cells], dtype=float), refusals


def cautions(header: str, cells: Sequence[str]) -> Iterator[tuple[int, Note]]:
    """The rows whose text mentions another kind of concrete, which may be a neighbour's."""
    text = "\n".join(cells).lower()
    # Looking for one letter is many times quicker than looking for a word.
    letters = {letter for letter in set("".join(_clues())) if letter in text}
    if any(letters.issuperset(clue) and clue in text for clue in _clues()):
        found = set(filter(_kind_named, set(cells)))
        for row, cell in enumerate(cells):
            if cell in found:
                yield row, MENTIONS_OTHER_CONCRETE(header.strip(), cell.strip()[:100])


@cache
def _clues() -> set[str]:
    """Each mention holds one of these."""
    return {"lc", *(p.split()[0][:5] for p in phrases("lightweight") + phrases("heavyweight"))}


def _kind_named(cell: str) -> str | None:
    text = re.sub(_DENIED, "", cell.lower())
    return next((kind for kind in ("light", "heavy") if _mentions(kind).search(text)), None)


@cache
def _mentions(kind: str) -> re.Pattern[str]:
    names = [phrase.replace(" ", r"[\W_]?") for phrase in phrases(f"{kind}weight")]
    names += [_LIGHTWEIGHT_CLASS] if kind == "light" else []
    return re.compile(rf"\b({'|'.join(names)})(?![a-z])")


def _values(entry: str, header: str, cells: Sequence[str], notation: Notation) -> Floats:
    """A cell with no number says nothing."""
    convert = _in_kg_m3 if entry == "density" else _in_celsius
    typed, unreadable = parse_numbers(cells, Column("number"), Unit("", 1), notation)
    values = convert(typed, header)
    for row in unreadable:  # such as "20 ± 2" or "5 °F"
        if first := re.search(_FIRST_NUMBER, cells[row]):
            size = float(re.sub(r"[\s']", "", first[0]).replace(",", "."))
            number = -size if re.match(_IS_NEGATIVE, cells[row]) else size
            values[row] = convert(np.array([number]), f"{header} {cells[row]}")[0]
    return values


def _refusals_by_value(
    entry: str, header: str, cells: Sequence[str], values: Floats
) -> Iterator[tuple[int, Note]]:
    low, high = LIMITS[entry]
    for row in np.flatnonzero((values < low) | (values > high)).tolist():
        value, stated = float(values[row]), excerpt(cells[row])
        if entry == "density":
            yield row, OtherConcrete(stated, value < low, header)
        else:
            yield row, OtherTemperature(header, stated, value, (low, high))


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
