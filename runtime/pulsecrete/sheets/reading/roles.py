"""The role of a column that a task does not read, and the likely answers for one that has none."""

import re
from collections.abc import Collection, Sequence, Set
from typing import Literal

from pulsecrete.core.columns import Column
from pulsecrete.core.tasks.hammer_corrections import angle_of
from pulsecrete.core.tasks.pulse import CONCRETE_TYPE
from pulsecrete.sheets.reading import recognition
from pulsecrete.sheets.reading.ages import strength_under
from pulsecrete.sheets.reading.numbers import is_empty, is_number
from pulsecrete.sheets.reading.recognition import is_unit, known_as, split, suggested_header
from pulsecrete.sheets.reading.vocabulary import index, listed, setting

Role = Literal["input", "name", "result", "bystander", "remark", "none"]

_QUANTITY = r"[<>~≈]?\s*([-+−]?[\d.,' ]*\d)\s*(\D.{0,11})?"
_MAY_NAME_AN_ANGLE = r"\bangle|direction|\bdir\b|orient|inclin|α|(hammer|impact|rebound).*(pos|deg)"
_CELLS_JUDGED = 200
_ALIKE, _MISSPELT = 0.75, 0.85  # difflib's ratios
_LONG_NAME = 6  # a shorter one is a letter away from many a harmless word


def role_of(column: Column) -> Role:
    return setting(column.name, "role") or "input"


def known_role(header: str, own: Collection[str], given: Collection[str], is_mix: bool) -> Role:
    """By the header alone. `own` has the entries that the task reads, and `given` the table's.

    "input" is that of another task.
    """
    known = set(known_as(header)) - {CONCRETE_TYPE.name}
    strength = strength_under(header)
    if strength and "measured_mpa" not in own:
        return "result"
    if recognition.BYSTANDER in known or _is_derived(header, given):
        return "bystander"
    # In a mix, a letter or two may well be an ingredient, as L is limestone.
    name = "".join(split(header.partition("(")[0]))
    may_be_ingredient = len(name) <= 2 or name in listed("ingredients")
    if not known or not known.isdisjoint(own) or (is_mix and may_be_ingredient):
        return "none"
    return setting(min(known), "role") or "input"


def _is_derived(header: str, given: Collection[str]) -> bool:
    """Whether it is a total, a share or a ratio of an amount that the table gives."""
    words, unit = recognition.without_unit(split(header), "kg/m3")
    marks = listed("total") | (frozenset() if unit else listed("ratio"))
    first, *others = re.split(r"(?<!\d)[/:]", header.partition("(")[0], maxsplit=1)
    if marks.isdisjoint(words) and (unit or not others or is_unit(header.split()[-1])):
        return False
    name = " ".join(word for word in split(first) if word not in marks)
    return any(entry in given for entry in known_as(name))


def holds_numbers(cells: Sequence[str], is_one_enough: bool) -> bool:
    """Whether half of the filled cells or more are numbers or dates."""
    from pulsecrete.sheets.reading.dates import parse_dates

    filled = [cell.strip() for cell in dict.fromkeys(cells) if not is_empty(cell)][:_CELLS_JUDGED]
    with_digits = [cell for cell in filled if re.search(r"\d", cell)]
    others = [cell for cell in with_digits if not _is_quantity(cell)]
    count = len(with_digits) - len(others) + len(parse_dates(others))
    return count > 0 and (is_one_enough or 2 * count >= len(filled))


def _is_quantity(cell: str) -> bool:
    found = re.fullmatch(_QUANTITY, cell)
    if is_number(cell) or not found:
        return is_number(cell)
    return not found[2] or is_unit(found[2]) or found[2].lower() in ("%", "kg", "l", "lb", "kn")


def may_be_a_tilt(header: str, cells: Sequence[str]) -> bool:
    """Whether the column may be a hammer's angle, and would then change a rebound number."""
    is_named = re.search(_MAY_NAME_AN_ANGLE, " ".join(split(header)))
    return bool(is_named) and any(abs(angle_of(cell)) > 0 for cell in set(cells))


def likely_columns(header: str, columns: Sequence[Column]) -> list[str]:
    """Headers for those columns whose names are in this one or close to it, the closest first."""
    by_entry = {recognition.entry_of(column) or column.name: column for column in columns}
    words = split(header.partition("(")[0])
    runs = ("".join(words[i:j]) for i in range(len(words)) for j in range(len(words), i, -1))
    keys = [*_close_names(header, by_entry.keys(), _ALIKE), *(run for run in runs if run[1:])]
    entries = ["measured_mpa"] if strength_under(header) else []
    entries += [entry for key in keys for entry in index().get(key, ())]
    return [suggested_header(by_entry[e]) for e in dict.fromkeys(entries) if e in by_entry][:3]


def is_misspelt(header: str, columns: Sequence[Column]) -> bool:
    """Whether the header is within a letter or so of a long name of a column of numbers."""
    entries = {recognition.entry_of(column) for column in columns if not column.is_text}
    typed = "".join(split(header.partition("(")[0]))
    close = _close_names(header, entries, _MISSPELT) if len(typed) >= _LONG_NAME else []
    return typed not in close and any(abs(len(name) - len(typed)) <= 1 for name in close)


def _close_names(header: str, entries: Set[str], cutoff: float) -> list[str]:
    from difflib import get_close_matches

    names = [name for name, found in index().items() if name[3:] and not entries.isdisjoint(found)]
    return get_close_matches("".join(split(header.partition("(")[0])), names, cutoff=cutoff)
