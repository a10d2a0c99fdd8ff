"""From a table's rows, as people keep them, to the places that they name."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pulsecrete.arrays import Ints
from pulsecrete.notes import Note
from pulsecrete.survey import notes
from pulsecrete.survey.columns import ELEMENT, FLOOR, PLACE_COLUMNS, REGION, WITHDRAWAL
from pulsecrete.survey.places import Place, PlaceKey, name_key
from pulsecrete.tables.notes import SummaryRow
from pulsecrete.tasks.columns import CORE_ID, LOCATION, SPECIMEN
from pulsecrete.tasks.pulse import TRANSMISSION
from pulsecrete.tasks.readings import Readings

SAYS_NO = {"", "no", "n", "false", "0", "ok", "included"}


class Sheet(NamedTuple):
    """The rows of a table that are readings, with the names that hold for each."""

    readings: Readings
    rows: Ints  # their positions in the table
    row_names: list[str]  # such as "line 7"
    notes: list[Note]

    @classmethod
    def of(cls, readings: Readings, row_names: Sequence[str] = ()) -> "Sheet":
        """Leave out summaries and withdrawn rows, and fill down names that are typed once."""
        names = row_names or [f"row {number}" for number in range(1, readings.size + 1)]
        summaries = summary_rows(readings)
        reasons = readings.text(WITHDRAWAL.name)
        withdrawn = [row for row, reason in enumerate(reasons) if reason.lower() not in SAYS_NO]
        said: list[Note] = []
        if summaries:
            said.append(notes.SummariesLeftOut(tuple(names[row] for row in summaries)))
        if withdrawn:
            said.append(notes.WithdrawnLeftOut(tuple(names[row] for row in withdrawn)))
        rows = np.delete(np.arange(readings.size), [*summaries, *withdrawn])
        kept = readings.take(rows)
        said += fill_down(kept)
        return cls(kept, rows, [names[row] for row in rows.tolist()], said)


def summary_rows(readings: Readings) -> list[int]:
    return sorted(
        row
        for row, faults in readings.faults.items()
        if any(isinstance(fault, SummaryRow) for fault in faults)
    )


def fill_down(readings: Readings) -> list[Note]:
    """Fill, in place, the empty cells under a name that is typed on its group's first row only."""
    said: list[Note] = []
    starts_group = np.zeros(readings.size, dtype=bool)
    for column in PLACE_COLUMNS:  # from the region inwards, as a name ends where its parent does
        typed = readings.texts.get(column.name)
        if typed is None:
            continue
        filled = list(typed)
        heads = _group_heads(typed, is_location=column == LOCATION)
        rows = []
        for row in range(1, readings.size if heads else 0):
            if not typed[row] and filled[row - 1] in heads and not starts_group[row]:
                filled[row] = filled[row - 1]
                rows.append(row)
        starts_group[1:] |= np.array([a != b for a, b in pairwise(filled)], dtype=bool)
        if rows:
            readings.texts[column.name] = filled
            said.append(notes.FilledDown(column.name, len(rows)))
        if column == LOCATION:
            _continue_transmission(readings, rows)
    return said


def _group_heads(cells: Sequence[str], is_location: bool) -> set[str]:
    """The names that always have an empty cell below. Under any other, a name was left out."""
    if all(cells):
        return set()
    heads = {cell for cell, below in pairwise(cells) if cell and not below}
    others = {cell for cell, below in pairwise(cells) if cell and below}
    if is_location:  # each is typed once in any case, so most must head a group
        return heads if len(heads) > len(others) else set()
    repeated = set(map(name_key, others))
    return {name for name in heads if name_key(name) not in repeated}


def _continue_transmission(readings: Readings, rows: list[int]) -> None:
    """A place's further shots were read as its first was, unless they say otherwise."""
    stated = readings.numbers.get(TRANSMISSION.name)
    if stated is None:
        return
    for row in rows:
        if np.isnan(stated[row]):
            stated[row] = stated[row - 1]


def row_places(readings: Readings, row_names: Sequence[str]) -> tuple[list[Place], Ints]:
    """The distinct places, as first spelt, and each row's. A row with no name is its own place."""
    # Elements on two floors often share a name, and so do the segments of two specimens.
    parts = [readings.texts[c.name] for c in (FLOOR, ELEMENT, SPECIMEN) if c.name in readings.texts]
    elements = map(element_name, *parts) if parts else readings.text(ELEMENT.name)
    named = readings.texts.get(LOCATION.name) or readings.text(CORE_ID.name)
    locations = [name or row_name for name, row_name in zip(named, row_names, strict=True)]
    spellings = list(zip(readings.text(REGION.name), elements, locations, strict=True))

    places: list[Place] = []
    by_key: dict[PlaceKey, int] = {}
    by_spelling = {}
    for spelling in dict.fromkeys(spellings):
        place = Place(*spelling)
        by_spelling[spelling] = by_key.setdefault(place.key, len(places))
        if len(by_key) > len(places):
            places.append(place)
    return places, np.array([by_spelling[spelling] for spelling in spellings], dtype=np.int64)


def element_name(*parts: str) -> str:
    return " ".join(dict.fromkeys(filter(None, parts)))
