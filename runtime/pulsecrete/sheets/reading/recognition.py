"""What one header means: take off its unit and any size, age or number, and look the words up."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from pulsecrete.core.columns import Column
from pulsecrete.core.units import CONVERSIONS, PERCENT, Unit, plain, spellings, squash
from pulsecrete.sheets.reading.vocabulary import ABBREVIATIONS, folded, index, listed, setting

BYSTANDER = "bystander"
IDLE = listed("filler") | listed("mean")  # words that do not change what a header names

_UNITS = {spelling: unit for unit in CONVERSIONS for spelling in spellings(unit) if spelling}
_MOST_WORDS = 16
_LARGEST_SAND_MM = 5
_WORD = re.compile(r"\d+(?:[.,]\d+)?(?:[/-]\d+(?:[.,]\d+)?)?|[^\W\d_]+")
# The joint in "flyAsh", and the numbering in Yeh's table.
_NO_WORD = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])|\(component \d\)")
_AGE = r"(?:\b(?:at|a|aos|nach) )?(?:\b(?:day|d) (\d{1,3})\b|(?<!\S)(\d{1,3}) (?:th )?(%s)\b)"
_SIZE = r"(?:([\d.,]+)[/-]|(?=[\d.,]+ (?:mm|in)))([\d.,]+)(?: (mm|in|inch)\b)?"
_NUMBER = r"(?:\bno )?(\d+)(?:[.,]5)?(?: [nr]\b)?"  # as in "CEM I 42.5 R"

Words = tuple[str, ...]
Found = dict[str, str]  # the entries that have a name, each with the list that has it


class Match(NamedTuple):
    """A column that a header names, and all else that the header tells."""

    column: Column
    unit: Unit
    states_unit: bool = True
    kind: str = "en"  # the vocabulary's list that has the name
    is_marked: bool = False  # by a size, a number or the user's answer
    days: float | None = None
    numbers: tuple[int, ...] = ()
    repeat: str = ""  # what tells it from the others of a series, as " 2" or " at 7 days"
    header: str = ""
    position: int = 0

    @property
    def key(self) -> str:
        """Its name among the readings."""
        return self.column.name + self.repeat


class Marks(NamedTuple):
    """What tells columns of one kind apart, and the words that are left without it."""

    rest: Words
    days: float | None = None
    fineness: str = ""  # "coarse" or "fine"
    numbers: tuple[int, ...] = ()


@lru_cache(maxsize=4096)
def matches(header: str, columns: tuple[Column, ...], condition: str = "") -> tuple[Match, ...]:
    """The columns that a header can stand for. With a `condition`, by that list of names."""
    for column in columns:
        if column.name == header.strip():
            return (Match(column, Unit(column.unit, 1)),)
    words = split(header)
    found = [_match(words, column, condition) for column in columns] if words else []
    if not any(found) and (bare := split(re.split(r"[(\[]", header)[0])) != words:
        # A column of categories has no unit, so "(yes/no)" cannot change what it means.
        found = [_match(bare, column, condition) for column in columns if column.categories]
    return tuple(filter(None, found))


def _match(words: Words, column: Column, condition: str) -> Match | None:
    entry = entry_of(column)
    rest, unit = without_unit(words, column.unit, column.also_in)
    ways: list[tuple[Words, Unit | None]] = [(rest, unit)] if unit else []
    if not column.is_share:
        ways.append((words, None))
    for name, stated in ways:
        kind, is_marked = look_up(name, condition).get(entry), False
        if not kind and not condition and "".join(name) == _stem(column).replace(" ", ""):
            kind = "en"
        if not (kind or condition or column.is_share) and setting(entry, "several") == "sum":
            bare, days, fineness, _ = take_marks(name)
            is_marked = bare != name and days is None
            kind = (look_up(bare, fineness) or look_up(bare)).get(entry) if is_marked else None
        if kind:
            return Match(column, stated or Unit(column.unit, 1), bool(stated), kind, is_marked)
    return None


def entry_of(column: Column) -> str:
    """The vocabulary's entry that has a column's names. A user's own column has none."""
    if column.entry is not None:
        return column.entry
    if column.is_share:
        return column.stands_in_for
    return column.name if column.description or column.is_text else ""


@lru_cache(maxsize=4096)
def split(header: str) -> Words:
    """Words and numbers, with abbreviations spelt out. A sentence is no header."""
    words = _WORD.findall(folded(_NO_WORD.sub(" ", header[:200])))
    return tuple(ABBREVIATIONS.get(w, w) for w in words) if len(words) <= _MOST_WORDS else ()


@lru_cache(maxsize=4096)
def without_unit(words: Words, model_unit: str, also_in: str = "") -> tuple[Words, Unit | None]:
    """The other words, and the one unit that they state of those that convert to the model's."""
    units = spellings(model_unit, also_in)
    rest, stated, done = list(words), set(), 0
    for start, end, spelling in _units_among(words):
        if start >= done and spelling in units:
            rest[start:end], done = [""] * (end - start), end
            stated.add(units[spelling])
    return (tuple(filter(None, rest)), stated.pop()) if len(stated) == 1 else (words, None)


@lru_cache(maxsize=4096)
def _units_among(words: Words) -> list[tuple[int, int, str]]:
    """Where each spelling of any unit starts and ends, from the left and the longest first."""
    found = []
    for start, word in enumerate(words):
        for end in range(len(words), start, -1):
            is_preposition = word in ("in", "en", "em") and end > start + 1
            spelling = "".join(words[start + is_preposition : end])
            is_inside = spelling == "in" and end < len(words) and words[end].isalpha()
            if spelling in _UNITS and not is_inside:
                found.append((start, end, spelling))
    return found


@lru_cache(maxsize=4096)
def look_up(words: Words, condition: str = "") -> Found:
    """The entries that have these words as a name, with or without the filler among them."""
    names = index(condition)
    if found := names.get("".join(words)):
        return found
    if found := names.get("".join(word for word in words if word not in IDLE)):
        return found
    for cut in range(1, len(words)):  # two of its names, as in "Fly ash (PFA)"
        first, second = names.get("".join(words[:cut]), {}), names.get("".join(words[cut:]), {})
        if both := {entry: kind for entry, kind in second.items() if entry in first}:
            return both
    return {}


@lru_cache(maxsize=4096)
def take_marks(words: Words) -> Marks:
    if not any(word[0].isdigit() for word in words):
        return Marks(words)
    text, days, fineness = " ".join(words), None, ""
    in_days = spellings("days")
    if age := re.search(_AGE % "|".join(filter(None, in_days)), text):
        days = int(age[1] or age[2]) * in_days[age[3] or ""].factor
        text = text.replace(age[0], " ", 1)
    if size := re.search(_SIZE, text):
        if not (fineness := _fineness(*size.groups(""))):
            return Marks(words)
        text = text.replace(size[0], " ", 1)
    numbers = tuple(map(int, re.findall(_NUMBER, text)))
    return Marks(tuple(re.sub(_NUMBER, " ", text).split()), days, fineness, numbers)


def _fineness(smallest: str, largest: str, unit: str) -> str:
    """Empty for a powder, and for an aggregate that has both sand and gravel."""
    low, high = (float(size.replace(",", ".")) for size in (smallest or largest, largest))
    if unit.startswith("in") or (low >= 2 and high > _LARGEST_SAND_MM):
        return "coarse"
    return "fine" if 1 <= high <= _LARGEST_SAND_MM else ""


@lru_cache(maxsize=4096)
def known_as(header: str) -> Found:
    """The entries that a header names in any unit, or that it begins or ends in."""
    whole, words = split(header), split(re.sub(r"[(\[].*?[)\]]", " ", header))
    starts = [start for start, end, _ in _units_among(words) if start and end == len(words)]
    bare = take_marks(words[: min(starts, default=None)]).rest
    named = next(filter(None, map(look_up, (whole, words, bare))), {})
    ends = ["".join(name[cut:]) for name in (words, bare) for cut in range(len(name))]
    beginnings = ["".join(bare[:cut]) for cut in range(1, len(bare))]
    partly = {
        entry: condition
        for condition, keys in (("endings", ends), ("heads", ends + beginnings))
        for key in keys
        for entry in index(condition).get(key, ())
        if not named or entry != BYSTANDER
    }
    return {**partly, **named}


def is_unit(text: str) -> bool:
    """Whether the text is a unit of any quantity. A percentage is none."""
    return PERCENT not in _UNITS.get(squash(text), PERCENT)


def bracketed(text: str) -> list[str]:
    """What the text has in round or square brackets, where headers put their units."""
    return re.findall(r"[(\[]\s*([^()\[\]]+)[)\]]", text)


def has_any(header: str, name: str, entry: str = "words") -> bool:
    """Whether the header has a word from one of the vocabulary's lists."""
    return not listed(name, entry).isdisjoint(split(header))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


@cache
def _stem(column: Column) -> str:
    """The unit in "age_days" is no part of the name."""
    words = split(column.name)
    cuts = [n for n in range(1, len(words)) if column.unit and "".join(words[n:]) in column.units]
    return " ".join(words[: min(cuts, default=None)])


def suggested_header(column: Column, unit: Unit | None = None) -> str:
    """A header that is read as the column, in this unit or else in its own."""
    if not column.unit or (not unit and squash(_stem(column)) != squash(column.name)):
        return column.name
    return f"{_stem(column)} ({unit.symbol if unit else column.unit})"
