"""Match headers as engineers write them to the columns that a task reads."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from pulsecrete.columns import Column
from pulsecrete.errors import InputError
from pulsecrete.units import Unit, plain, spellings, squash

IGNORE = ""  # in `renames`, the name that makes a column pass through unread

_FILLER = {"specimen", "sample", "test", "testing", "concrete", "transducer", "content", "amount"}
_FILLER |= {"dosage", "of", "at", "the", "value", "reading", "mean", "average", "avg", "measured"}
_OTHER_INGREDIENT = re.compile(
    r"metakaolin|limestone|filler|pozzolan|husk|\brha\b|fib(re|er)|zeolite|rubber|admixture"
    r"|plastici[sz]er|powder|calcined|nano|accelerator|retarder|entrain"
)
_NOT_AN_INGREDIENT = re.compile(r"density|total|\bsum\b|unit weight|binder|cementitious|co2")
_NEAR_MISS = 0.8


class Binding(NamedTuple):
    """A column, where the table has it, and the unit that it is in there."""

    column: Column
    position: int
    header: str
    unit: Unit

    def describe(self) -> str:
        converted = f" (from {self.unit.symbol})" if self.unit.factor != 1 else ""
        return f"{self.header.strip()!r} as {self.column.name}{converted}"


def bind(
    headers: Sequence[str], columns: tuple[Column, ...], renames: Mapping[str, str]
) -> dict[str, Binding]:
    """Find each column's header. Raises InputError where a guess could change a strength.

    `renames` maps a header to the name that it is read as, or to IGNORE.
    """
    renamed = {squash(header): name for header, name in renames.items()}
    bound: dict[str, Binding] = {}
    choices, unmatched = [], []
    for position, header in enumerate(headers):
        name = renamed.get(squash(header))
        if name == IGNORE:
            continue
        found = recognise(header, columns) if name is None else _renamed(header, name, columns)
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
            meanings = " or ".join(option.column.name for option in free)
            raise _unclear(free[0].header, f"may be {meanings}", free[0].column.name)
        else:
            _settle_rivals(bound, options[0])
    for header in unmatched:
        _refuse_doubtful(header, columns, bound)
    return dict(sorted(bound.items(), key=lambda item: item[1].position))


@lru_cache(maxsize=4096)
def recognise(header: str, columns: tuple[Column, ...]) -> tuple[tuple[Column, Unit], ...]:
    """The columns that a header can stand for, each with the unit that it gives."""
    exact = [column for column in columns if column.name == header.strip()]
    if exact:
        return ((exact[0], Unit(exact[0].unit, 1)),)
    words = _words(header)
    parts = [squash(part) for part in re.split(r"[,;()\[\]]", header)]
    for attempt in (["".join(words)], ["".join(w for w in words if w not in _FILLER)], parts):
        units = [(column, _unit_if_named(attempt, column)) for column in columns]
        found = tuple((column, unit) for column, unit in units if unit)
        if found:
            return found
    return ()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


@cache
def _names(column: Column) -> dict[str, str]:
    """A column's names: squashed, and as words."""
    names = [column.name, *filter(None, column.aliases.split(", "))]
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
    found = recognise(name, columns)
    if len(found) != 1:
        names = ", ".join(column.name for column in columns)
        raise InputError(f"Cannot read {header!r} as {name!r}. The columns are: {names}.")
    column, unit = found[0]
    if unit.factor == 1:  # the header's own unit still holds
        units, words = spellings(column.unit), _words(header)
        endings = ("".join(words[start:]) for start in range(1, len(words)))
        unit = next((units[ending] for ending in endings if ending in units), unit)
    return [(column, unit)]


def _settle_rivals(bound: dict[str, Binding], rival: Binding) -> None:
    name = rival.column.name
    first = bound[name]
    exact = [b for b in (first, rival) if squash(b.header) == squash(name)]
    if not rival.column.changes_strength and len(exact) == 1:
        bound[name] = exact[0]
        return
    raise InputError(
        f"Two columns give {name}: {first.header!r} and {rival.header!r}. "
        "Remove one, or pass it through with --ignore."
    )


def _refuse_doubtful(header: str, columns: tuple[Column, ...], bound: dict[str, Binding]) -> None:
    """Stop on an unmatched header that, left unread, would give a wrong strength."""
    text = " ".join(_words(header))
    for column in columns:
        if column.changes_strength and column.name not in bound and _resembles(text, column):
            unit = f" in {column.unit}" if column.unit else ""
            raise _unclear(header, f"is close to {column.name}{unit}, but not it", column.name)
    is_mix = any(column.empty == "none" for column in columns)
    if is_mix and not _NOT_AN_INGREDIENT.search(text):
        is_amount = any(squash(header).endswith(unit) for unit in spellings("kg/m3") if unit)
        if is_amount or _OTHER_INGREDIENT.search(text):
            raise _unclear(header, "looks like an ingredient that the model does not know", "NAME")


def _resembles(text: str, column: Column) -> bool:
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
        get_close_matches(stem, names, 1, _NEAR_MISS) or sorted(stem) in map(sorted, names)
        for stem in stems
    )


def _unclear(header: str, problem: str, name: str) -> InputError:
    header = header.strip()
    return InputError(
        f"The column {header!r} {problem}. Rename it, say what it is with "
        f'--column "{header}={name}", or pass it through with --ignore "{header}".'
    )
