"""What one header can mean: a column, under any of its names, in any of its units."""

import re
from functools import cache, lru_cache

from pulsecrete.core.columns import Column
from pulsecrete.core.units import Unit, plain, spellings

FILLER = {"specimen", "sample", "test", "testing", "concrete", "transducer", "content", "amount"}
FILLER |= {"dosage", "of", "at", "the", "value", "reading", "mean", "average", "avg", "measured"}
_SPELT_OUT = {
    r"agg(r|reg|regate)?s?\b": "aggregate",
    r"\bnat\b": "natural",
    r"\brec\b": "recycled",
    r"(\b|(?<=\bw)|(?<=\bwater))ef{1,2}\b": "effective",
    r"\bcompr?\b": "compressive",
    r"plastici[sz]ers?\b": "plasticizer",
    r"materials\b": "material",
    r"\b(cement )?(cem ?(i|1)|opc)( ?[345][23]( 5)?( ?[nr])?)?\b": "cement",
    r"\bcomponent \d+\b": "",
}

Meanings = tuple[tuple[Column, Unit], ...]


@lru_cache(maxsize=4096)
def recognise(header: str, columns: tuple[Column, ...]) -> Meanings:
    """The columns that a header can stand for, each with the unit that it gives."""
    exact = [column for column in columns if column.name == header.strip()]
    if exact:
        return ((exact[0], Unit(exact[0].unit, 1)),)
    words = words_of(header)
    columns = tuple(column for column in columns if not has_excluding_word(words, column))
    parts = [words_of(part) for part in re.split(r"[,;()\[\]]", header)]
    if found := _named_by(words, parts, columns):
        return found
    spelt_out = _spelt_out(words)
    if spelt_out != words and (found := _named_by(spelt_out, [*map(_spelt_out, parts)], columns)):
        return found
    # A column of words has no unit, so a remark such as "(yes/no)" cannot change what it means.
    worded = (c for c in columns if c.categories and "".join(parts[0]) in names_of(c))
    return tuple((column, Unit("", 1)) for column in worded)


def _named_by(words: list[str], parts: list[list[str]], columns: tuple[Column, ...]) -> Meanings:
    if words[:1] == ["percent"]:  # as in "% RCA"
        words = [*words[1:], "percent"]
    whole, without_filler = "".join(words), "".join(w for w in words if w not in FILLER)
    attempts = [(whole,), (without_filler,), tuple(map("".join, parts))]
    for attempt in dict.fromkeys(attempts):
        units = [(column, _unit_if_named(attempt, column)) for column in columns]
        if found := tuple((column, unit) for column, unit in units if unit):
            return found
    return ()


def _spelt_out(words: list[str]) -> list[str]:
    text = " ".join(words)
    for short, long in _SPELT_OUT.items():
        text = re.sub(short, long, text)
    return text.split()


def has_excluding_word(words: list[str], column: Column) -> bool:
    return any(word in words for word in column.never_with.split())


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


@cache
def names_of(column: Column) -> dict[str, str]:
    """A column's names: squashed, and as words. The unit in "age_days" is no part of the name."""
    words, units = column.name.split("_"), spellings(column.unit)
    cuts = [cut for cut in range(1, len(words)) if column.unit and "".join(words[cut:]) in units]
    stem = " ".join(words[: cuts[0]]) if cuts else column.name
    names = map(words_of, [stem, *filter(None, column.aliases.split(", "))])
    return {"".join(name): " ".join(name) for name in names}


def _unit_if_named(parts: tuple[str, ...], column: Column) -> Unit | None:
    """The unit, if the parts name the column and say nothing but its name and one unit."""
    units, names = column.units, names_of(column)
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
    if not named or len(found) > 1 or (column.is_share and not found):
        return None
    return next(iter(found), units[""])


def suggested_header(column: Column) -> str:
    """A header that is read as the column, with its unit."""
    if not column.unit:
        return column.name
    return f"{next(iter(names_of(column).values()))} ({column.unit})"
