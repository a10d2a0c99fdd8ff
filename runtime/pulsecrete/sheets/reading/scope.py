"""Concrete that a model is not for. A column whose role says so refuses its row."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import SAYS_YES, Column, Interval
from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.tasks.pulse import CONCRETE_TYPE
from pulsecrete.core.tasks.scope import TEMPERATURE_COLUMN, Scope
from pulsecrete.core.units import Unit, spellings, squash
from pulsecrete.sheets.reading.numbers import Notation, excerpt, parse_numbers
from pulsecrete.sheets.reading.recognition import has_any, known_as, look_up, split
from pulsecrete.sheets.reading.vocabulary import ENTRIES, listed, phrases

_LIMITS = {name: entry["limits"] for name, entry in ENTRIES.items() if "limits" in entry}
SCOPE_ENTRIES = frozenset({CONCRETE_TYPE.name, *_LIMITS})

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


def refusals(
    entry: str, header: str, cells: Sequence[str], notation: Notation
) -> Iterator[tuple[int, Note]]:
    """The rows whose cell is outside the scope."""
    if entry in _LIMITS:
        return _refusals_by_value(entry, header.strip(), cells, notation)
    is_flag = known_as(header).get(entry) == "flags"
    found = {}
    for cell in set(cells):
        text = header if is_flag and cell.strip().lower() in SAYS_YES else cell
        letters = "".join(filter(str.isalpha, split(text)))
        whole = (kind for kind in ("light", "heavy") if letters in listed(kind))
        if kind := next(whole, None) or _kind_named(text):
            found[cell] = OtherConcrete(cell.strip()[:100], kind == "light", header.strip())
    return ((row, found[cell]) for row, cell in enumerate(cells if found else ()) if cell in found)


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


def _refusals_by_value(
    entry: str, header: str, cells: Sequence[str], notation: Notation
) -> Iterator[tuple[int, Note]]:
    """A cell with no number says nothing."""
    convert = _in_kg_m3 if entry == "density" else _in_celsius
    typed, unreadable = parse_numbers(cells, Column("number"), Unit("", 1), notation)
    values = convert(typed, header)
    for row in unreadable:  # such as "20 ± 2" or "5 °F"
        if first := re.search(_FIRST_NUMBER, cells[row]):
            size = float(re.sub(r"[\s']", "", first[0]).replace(",", "."))
            number = -size if re.match(_IS_NEGATIVE, cells[row]) else size
            values[row] = convert(np.array([number]), f"{header} {cells[row]}")[0]
    low, high = _LIMITS[entry]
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


class OtherConcrete(Note, frozen=True):
    code = "other_concrete"
    stated: str
    is_lightweight: bool
    column: str = CONCRETE_TYPE.name

    def typed_cell(self) -> tuple[str, str]:
        if self.column == CONCRETE_TYPE.name:
            return self.column, self.stated
        return CONCRETE_TYPE.name, "lightweight" if self.is_lightweight else "heavyweight"

    def finding(self, voice: Voice) -> str:
        return (
            f"{voice.name(self.column)} is {self.stated!r}, "
            "and the model is for normal-weight concrete"
        )

    def advice(self, voice: Voice) -> str:
        if self.is_lightweight:
            return "train an lwac model for lightweight concrete"
        return "test cores instead"


class OtherTemperature(Note, frozen=True):
    code = "other_temperature"
    column: str
    stated: str
    celsius: float
    limits: Interval

    def typed_cell(self) -> tuple[str, str]:
        return TEMPERATURE_COLUMN, f"{self.celsius:g}"

    def finding(self, voice: Voice) -> str:
        return (
            f"{voice.name(self.column)} is {self.stated}, and the model is for concrete "
            f"that is kept at {voice.span(self.limits, '°C')}"
        )

    def advice(self, voice: Voice) -> str:
        return "test specimens that were cured in the same way"
