"""Refuse the rows that a column other than an input puts outside a task's scope."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note
from pulsecrete.core.tasks.scope import Scope
from pulsecrete.core.units import Unit
from pulsecrete.sheets.reading.numbers import Notation, excerpt, parse_numbers
from pulsecrete.sheets.reading.other_concrete import (
    CLUES,
    QUANTITIES,
    LimitedColumn,
    asks_if_lightweight,
    other_kind,
)
from pulsecrete.sheets.reading.recognition import words_of

_FIRST_NUMBER = r"\d+(?:[.,]\d+|[ '\u00a0\u202f]\d{3}\b)?"
_IS_NEGATIVE = r"\D*(minus|[-−–]) ?\d|\s*\([\d.,]+\)|\s*[\d.,]+[-−]\s*$"
_LETTERS = frozenset("".join(CLUES))
_ANY_NUMBER = Column("number")


def quantity_under(header: str, scope: Scope) -> LimitedColumn | None:
    words = " ".join(words_of(header))
    quantities = (QUANTITIES[name] for name in scope.quantities)
    return next((quantity for quantity in quantities if quantity.is_named_by(words)), None)


def refusals_by_words(header: str, cells: Sequence[str]) -> Iterator[tuple[int, Note]]:
    """The rows whose cell names another kind of concrete."""
    if header.endswith("reason"):  # of an earlier scoring, and its cause may be mended since
        return
    if not asks_if_lightweight(header) and not _has_clue("\n".join(cells).lower()):
        return
    refusals = {cell: other_kind(header, cell) for cell in set(cells)}
    for row, cell in enumerate(cells):
        if refusal := refusals[cell]:
            yield row, refusal


def _has_clue(text: str) -> bool:
    # Looking for one letter is many times quicker than looking for a word.
    letters = {letter for letter in _LETTERS if letter in text}
    return any(letters.issuperset(clue) and clue in text for clue in CLUES)


def refusals_by_value(
    header: str, cells: Sequence[str], quantity: LimitedColumn, notation: Notation
) -> Iterator[tuple[int, Note]]:
    """The rows whose value is outside the quantity's limits. A cell with no number says nothing."""
    typed, unreadable = parse_numbers(cells, _ANY_NUMBER, Unit("", 1), notation)
    values = quantity.convert(typed, header)
    for row in unreadable:  # such as "20 ± 2" or "5 °F"
        if first := re.search(_FIRST_NUMBER, cells[row]):
            size = float(re.sub(r"[\s']", "", first[0]).replace(",", "."))
            number = -size if re.match(_IS_NEGATIVE, cells[row]) else size
            values[row] = quantity.convert(np.array([number]), f"{header} {cells[row]}")[0]
    low, high = quantity.limits
    for row in np.flatnonzero((values < low) | (values > high)).tolist():
        value = float(values[row])
        yield row, quantity.refusal(header.strip(), excerpt(cells[row]), value, (low, high))
