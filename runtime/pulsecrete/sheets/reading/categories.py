"""Columns whose cells are one of a few words."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading.notes import UNKNOWN_CATEGORY
from pulsecrete.sheets.reading.numbers import excerpt, is_empty, is_number
from pulsecrete.sheets.reading.recognition import entry_of, has_any, matches
from pulsecrete.sheets.reading.vocabulary import listed, setting

_MOST_SPELLINGS = 20  # a column with more distinct cells holds no categories
_MISSPELT = 0.85


def parse_codes(cells: Sequence[str], column: Column) -> tuple[Floats, dict[int, Note]]:
    """Each cell's code, and why each unreadable row is so."""
    codes = _codes(column)
    known = {cell: codes.get(_key(cell, column), np.nan) for cell in set(cells)}
    values = np.array([known[cell] for cell in cells], dtype=float)
    unknown = {cell for cell, code in known.items() if np.isnan(code) and not is_empty(cell)}
    choices = tuple(names[0] for names in column.categories if names[0])
    return values, {
        row: UNKNOWN_CATEGORY(column.name, excerpt(cell), choices)
        for row, cell in enumerate(cells if unknown else ())
        if cell in unknown
    }


def is_shown_by_cells(header: str, cells: Sequence[str], column: Column) -> bool:
    """Whether a header that names no column is this one, as "Position" is above "up"."""
    if column.known_by_content:
        return _holds_categories(cells, column)
    entry = entry_of(column)
    is_named = setting(entry, "by_cells") and matches(header, (column,), "by_cells")
    return bool(is_named) and any(has_any(cell, "cells", entry) for cell in set(cells))


def _holds_categories(cells: Sequence[str], column: Column) -> bool:
    """Whether half of the filled cells or more are the column's words, a label among them.

    A misspelt word counts too, so that its row is refused and not read as if it were empty.
    """
    counts, codes = Counter(cells), _codes(column)
    if len(counts) > _MOST_SPELLINGS:
        return False
    from difflib import get_close_matches

    keys = {cell: squash(cell) for cell in counts if not is_empty(cell)}
    # Initials count only as a set, such as D and I, with nothing else among them.
    if len(set(keys.values())) > 1 and all(key in codes and not key[2:] for key in keys.values()):
        return True
    # Other spellings, such as "surface", are at home in other columns too.
    labels = [squash(n) for names in column.categories for n in names if n == names[0] or " " in n]
    labelled = {cell for cell in keys if get_close_matches(keys[cell], labels, cutoff=_MISSPELT)}
    known = sum(counts[cell] for cell in keys if cell in labelled or keys[cell] in codes)
    return bool(labelled) and 2 * known >= sum(counts[cell] for cell in keys)


@lru_cache(maxsize=64)
def _codes(column: Column) -> dict[str, int]:
    return {
        _key(name, column): code
        for code, names in enumerate(column.categories)
        for name in (*names, *listed(names[0], entry_of(column)))
        if name
    }


def _key(cell: str, column: Column) -> str:
    """Our own words are known to mean the same with any punctuation. A user's are not."""
    key = category_key(cell)
    if not column.description or is_number(cell):  # a user's own column has just its name
        return key
    return squash(key) + (key[-1] if key.endswith(("+", "-")) else "")


def category_key(cell: str) -> str:
    """What the spellings of a user's category share: all but case and spacing."""
    key = "".join(unicodedata.normalize("NFKC", cell).casefold().split())
    # A column of 0 and 1 that has gaps is often saved as 0.0 and 1.0.
    return key.removesuffix(".0") if is_number(key) else key
