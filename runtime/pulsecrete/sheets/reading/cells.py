"""Read the cells of one column, or of several that share a role."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from pulsecrete.core.columns import REMARKS, SAYS_NO, SAYS_YES
from pulsecrete.core.readings import Readings
from pulsecrete.core.specimens import CORE_DIAMETER, CORE_LENGTH
from pulsecrete.sheets.reading import notes, numbers
from pulsecrete.sheets.reading.categories import parse_codes
from pulsecrete.sheets.reading.numbers import Notation, UncalculatedCell, is_empty, parse_numbers
from pulsecrete.sheets.reading.recognition import Match, known_as

_INVISIBLE = " \0\u200b\ufeff"  # left around a name by an instrument or a web page
_TWO_SIZES = r"(?i)[ø⌀]? ?([\d.,]+) ?([a-z\"]*?) ?[x×*] ?([\d.,]+) ?([a-z\"]*)"


def read_cells(readings: Readings, binding: Match, cells: Any, notation: Notation) -> None:
    """Add a column to the readings. Numbers add to any of the same name, and texts join them."""
    column, name = binding.column, binding.key
    if isinstance(cells, np.ndarray):
        values = cells if binding.unit.factor == 1 else cells * binding.unit.factor
    else:
        for row, cell in enumerate(() if all(cells) else cells):
            if type(cell) is UncalculatedCell:
                readings.faults[row].append(notes.UNCALCULATED_FORMULA(column.name))
        if column.is_text:
            texts, earlier = _texts(cells, binding), readings.texts.get(name)
            readings.texts[name] = list(map(_joined, earlier, texts)) if earlier else texts
            return
        if name == CORE_DIAMETER.name:
            cells = _take_lengths(readings, binding, cells, notation)
        if column.categories:
            values, unreadable = parse_codes(cells, column)
        else:
            values, unreadable = parse_numbers(cells, column, binding.unit, notation)
        readings.unreadable.setdefault(name, {}).update(unreadable)
    if (before := readings.numbers.get(name)) is not None:
        least = np.fmin(before, values)
        # A part that is negative or unreadable must not hide in the sum.
        values = np.where((least < 0) | np.isnan(before + values), least, before + values)
        values[list(readings.unreadable.get(name, ()))] = np.nan
    readings.numbers[name] = values


def add_remarks(readings: Readings, header: str, cells: Sequence[str]) -> None:
    """Each with its header, after any that the row has."""
    lead = f"{header.strip()}: " if header.strip() else ""
    if any(cells):
        readings.texts[REMARKS.name] = [
            earlier if is_empty(cell) else "; ".join(filter(None, (earlier, lead + cell.strip())))
            for earlier, cell in zip(readings.text(REMARKS.name), cells, strict=True)
        ]


def _texts(cells: Sequence[str], binding: Match) -> list[str]:
    if binding.column.unit:  # a quantity in words, where "?" is not the same as none
        return ["" if cell.strip().lower() in numbers.NOTHING else cell.strip() for cell in cells]
    texts = ["" if is_empty(cell) else cell.strip().strip(_INVISIBLE) for cell in cells]
    if known_as(binding.header).get(binding.column.name) == "flags":
        return ["" if text.lower() in SAYS_NO else binding.header.strip() for text in texts]
    return texts


def _joined(first: str, second: str) -> str:
    """A bare yes or no adds nothing to a cell that says more, and a yes outranks a no."""
    for idle in ({""}, SAYS_NO, SAYS_NO | SAYS_YES):
        telling = [text for text in dict.fromkeys((first, second)) if text.lower() not in idle]
        if len(telling) < 2:
            return telling[0] if telling else first or second
    return f"{first}; {second}"


def _take_lengths(
    readings: Readings, binding: Match, cells: Sequence[str], notation: Notation
) -> list[str]:
    """A size such as "50x100" is a diameter and a length. "100x50" may be either, and is left."""
    diameters, lengths = list(cells), [""] * len(cells)
    for row, cell in enumerate(cells):
        if size := re.fullmatch(_TWO_SIZES, cell.strip()):
            pair = [f"{size[1]} {size[2] or size[4]}", f"{size[3]} {size[4]}"]
            (first, second), _ = parse_numbers(pair, binding.column, binding.unit, notation)
            if first <= second:
                diameters[row], lengths[row] = pair
    if any(lengths):
        values, _ = parse_numbers(lengths, binding.column, binding.unit, notation)
        stated = readings.column(CORE_LENGTH.name)
        readings.numbers[CORE_LENGTH.name] = np.where(np.isnan(stated), values, stated)
    return diameters
