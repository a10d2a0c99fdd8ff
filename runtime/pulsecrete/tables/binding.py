"""Match headers as engineers write them to the columns that a task reads."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete.errors import InputError
from pulsecrete.notes import Voice
from pulsecrete.tables.notes import (
    ForeignUnit,
    NearMiss,
    Percentage,
    TwoColumns,
    TwoMeanings,
    UnknownIngredient,
)
from pulsecrete.tasks.columns import MEASURED, Column
from pulsecrete.tasks.units import Unit, bracketed, plain, spellings, squash

IGNORE = ""  # in `renames`, the name that makes a column pass through unread

_FILLER = {"specimen", "sample", "test", "testing", "concrete", "transducer", "content", "amount"}
_FILLER |= {"dosage", "of", "at", "the", "value", "reading", "mean", "average", "avg", "measured"}
_OTHER_INGREDIENT = re.compile(
    r"metakaolin|limestone|filler|pozzolan|husk|\brha\b|fib(re|er)|zeolite|rubber|admixture"
    r"|plastici[sz]er|powder|calcined|nano|accelerator|retarder|entrain|reducer|gypsum"
    r"|\b(mk|ash|silica|fume|lime|glass|scms?|aea|wra|vma)\b"
)
_DESCRIBES = re.compile(r"density|gravity|absorption|fineness|\b(type|brand|name|source)\b")
_NOT_AN_INGREDIENT = re.compile(r"total|\bsum\b|unit weight|binder|cementitious|co2")
# Names that a survey also uses for other things, such as the time of day.
_VAGUE = {"time", "t", "l", "length", "distance"}
_NEAR_MISS = 0.8


class Binding(NamedTuple):
    """A column, where the table has it, and the unit that it is in there."""

    column: Column
    position: int
    header: str
    unit: Unit

    def describe(self, voice: Voice) -> str:
        converted = f" (from {self.unit.symbol})" if self.unit.factor != 1 else ""
        return f"{self.header.strip()!r} as {voice.name(self.column.name)}{converted}"


def bind(
    headers: Sequence[str], columns: tuple[Column, ...], renames: Mapping[str, str]
) -> dict[str, Binding]:
    """Find each column's header. Raises InputError where a guess could change a strength.

    `renames` maps a header to the name that it is read as, or to IGNORE.
    """
    renamed = {squash(header): name for header, name in renames.items()}
    bound: dict[str, Binding] = {}
    choices, unmatched = [], []
    meanings = {}
    for position, header in enumerate(headers):
        name = renamed.get(squash(header))
        if name != IGNORE:
            found = recognise(header, columns) if name is None else _renamed(header, name, columns)
            meanings[position] = list(found)
    unnamed = {p: headers[p] for p in meanings if squash(headers[p]) not in renamed}
    for column in columns:
        _claim_beside(column, unnamed, meanings)
    for position, found in meanings.items():
        header = headers[position]
        if found:
            choices.append([Binding(column, position, header, unit) for column, unit in found])
        else:
            unmatched.append(header)
    # Plain headers go first: they settle one such as "FA", which is fly ash or fine aggregate.
    for options in sorted(choices, key=len):
        free = [option for option in options if option.column.name not in bound]
        if len(free) == 1:
            bound[free[0].column.name] = free[0]
        elif free:
            names = tuple(option.column.name for option in free)
            raise InputError(TwoMeanings(free[0].header.strip(), names))
        else:
            _settle_rivals(bound, options[0])
    for header in unmatched:
        _refuse_doubtful(header.strip(), columns, bound)
    return dict(sorted(bound.items(), key=lambda item: item[1].position))


def _claim_beside(
    column: Column, headers: dict[int, str], meanings: dict[int, list[tuple[Column, Unit]]]
) -> None:
    """Give the column a header that means it only beside another, as "Length" by "Diameter"."""
    if column.aliases_beside is None:
        return
    companion, aliases = column.aliases_beside
    named = {meant.name for found in meanings.values() for meant, _ in found}
    if companion not in named or column.name in named:
        return
    beside = (replace(column, aliases=aliases),)
    claims = {
        p: found[0][1] for p, header in headers.items() if (found := recognise(header, beside))
    }
    otherwise_unread = {p: unit for p, unit in claims.items() if not meanings[p]}
    for position, unit in (otherwise_unread or claims).items():
        meanings[position] = [(column, unit)]


@lru_cache(maxsize=4096)
def recognise(header: str, columns: tuple[Column, ...]) -> tuple[tuple[Column, Unit], ...]:
    """The columns that a header can stand for, each with the unit that it gives."""
    exact = [column for column in columns if column.name == header.strip()]
    if exact:
        return ((exact[0], Unit(exact[0].unit, 1)),)
    words = _words(header)
    columns = tuple(column for column in columns if not _is_another_things(words, column))
    parts = [squash(part) for part in re.split(r"[,;()\[\]]", header)]
    for attempt in (["".join(words)], ["".join(w for w in words if w not in _FILLER)], parts):
        units = [(column, _unit_if_named(attempt, column)) for column in columns]
        found = tuple((column, unit) for column, unit in units if unit)
        if found:
            return found
    # A column of words has no unit, so a remark such as "(yes/no)" cannot change what it means.
    worded = (column for column in columns if column.categories and parts[0] in _names(column))
    return tuple((column, Unit("", 1)) for column in worded)


def _is_another_things(words: list[str], column: Column) -> bool:
    return any(word in words for word in column.never_with.split())


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


@cache
def _names(column: Column) -> dict[str, str]:
    """A column's names: squashed, and as words. The unit in "age_days" is no part of the name."""
    words, units = column.name.split("_"), spellings(column.unit)
    cuts = [cut for cut in range(1, len(words)) if column.unit and "".join(words[cut:]) in units]
    stem = " ".join(words[: cuts[0]]) if cuts else column.name
    names = [stem, *filter(None, column.aliases.split(", "))]
    return {squash(name): " ".join(_words(name)) for name in names}


def _unit_if_named(parts: list[str], column: Column) -> Unit | None:
    """The unit, if the parts name the column and say nothing but its name and one unit."""
    units, names = spellings(column.unit), _names(column)
    named, stated = False, set()
    for part in filter(None, parts):
        rests = [part[len(name) :] for name in names if part.startswith(name)]
        rests += [rest[2:] for rest in rests if rest.startswith("in")]  # "velocity in km/s"
        rest = next((rest for rest in rests if rest in units), None)
        if rest is None and part not in units:
            return None
        named = named or rest is not None
        stated.add(part if rest is None else rest)
    found = {units[spelling] for spelling in stated if spelling}
    return None if not named or len(found) > 1 else next(iter(found), units[""])


def _renamed(header: str, name: str, columns: tuple[Column, ...]) -> list[tuple[Column, Unit]]:
    """The column that the user names, in the unit that they give, or else in the header's."""
    found = recognise(name, columns)
    if len(found) != 1:
        names = ", ".join(f"{c.name} ({c.unit})" if c.unit else c.name for c in columns)
        raise InputError(f"Cannot read {header!r} as {name!r}. The columns are: {names}.")
    column, unit = found[0]
    is_bare = name.strip().lower() == column.name or squash(name) in _names(column)
    if not is_bare or not column.unit:
        return [(column, unit)]
    units, words, asides = spellings(column.unit), _words(header), bracketed(header)
    first = 1 if len(squash(header)) == 1 else 0  # a column called "y" is not in years
    endings = ["".join(words[start:]) for start in range(first, len(words))]
    for spelling in filter(None, [*map(squash, asides), *endings]):
        if spelling in units:
            return [(column, units[spelling])]
    # Among a user's own columns, the target is in whatever unit they measured it in.
    is_own_target = column == MEASURED and not any(c.unit for c in columns if c != MEASURED)
    if not is_own_target and ("%" in header or any(map(_may_be_unit, asides))):
        raise InputError(ForeignUnit(header.strip(), column.unit, _suggestion(column)))
    return [(column, unit)]


def _may_be_unit(aside: str) -> bool:
    words = set(_words(aside)) - _FILLER - {"cube", "cylinder", "core"}
    return "/" in aside or (bool(words) and not re.search(r"\b\d", aside))


def _settle_rivals(bound: dict[str, Binding], rival: Binding) -> None:
    name = rival.column.name
    first = bound[name]
    if not rival.column.changes_strength and _clarity(first) != _clarity(rival):
        bound[name] = max(first, rival, key=_clarity)
        return
    raise InputError(TwoColumns(name, (first.header, rival.header)))


def _clarity(binding: Binding) -> int:
    """How surely the header means its column: "Time" less than "t (us)" or "Transit time"."""
    column, key = binding.column, squash(binding.header)
    if column.is_text:
        return key == squash(column.name)
    if key in _VAGUE:
        return 0
    return 1 if _words(binding.header)[0] in _VAGUE - {"time"} else 2


def _refuse_doubtful(header: str, columns: tuple[Column, ...], bound: dict[str, Binding]) -> None:
    """Stop on an unmatched header that, left unread, would give a wrong strength."""
    text = " ".join(_words(header))
    for column in columns:
        if column.changes_strength and column.name not in bound and _resembles(text, column):
            if "%" in header and column.unit:
                raise InputError(Percentage(header, column.name, column.unit))
            raise InputError(NearMiss(header, column.name, column.unit, _suggestion(column)))
    if any(column.empty == "none" for column in columns) and not _DESCRIBES.search(text):
        is_amount = any(unit in squash(header) for unit in spellings("kg/m3") if unit)
        # "SP (%)" may stand beside "SP (kg/m3)", but then it is not an amount.
        is_known = any(_resembles(text, b.column) for b in bound.values() if "%" in header)
        if (is_amount and not _NOT_AN_INGREDIENT.search(text)) or (
            _OTHER_INGREDIENT.search(text) and not is_known
        ):
            raise InputError(UnknownIngredient(header))


def _resembles(text: str, column: Column) -> bool:
    if _is_another_things(text.split(), column):
        return False
    if not column.unit and not column.description:  # a user's own column has just its name
        return _is_misspelt(text, column)
    contained = any(f" {name} " in f" {text} " for name in _names(column).values() if len(name) > 1)
    return contained or _is_misspelt(text, column)


def _is_misspelt(text: str, column: Column) -> bool:
    from difflib import get_close_matches

    key = squash(text)
    stems = {key.removesuffix(unit) for unit in spellings(column.unit)}
    names = [name for name in _names(column) if len(name) > 2]
    return any(
        # A short name is one letter from many a word, as "age" is from "page".
        get_close_matches(stem, [n for n in names if len(n) > 4 or n[0] == stem[:1]], 1, _NEAR_MISS)
        or sorted(stem) in map(sorted, names)
        for stem in stems
    )


def _suggestion(column: Column) -> str:
    """A header that is read as the column, with its unit."""
    if not column.unit:
        return column.name
    return f"{next(iter(_names(column).values()))} ({column.unit})"
