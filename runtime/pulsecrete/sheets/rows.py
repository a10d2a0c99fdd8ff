"""From a table's rows, as people keep them, to the places that they name."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Flags, Ints
from pulsecrete.core.columns import CORE_ID, DITTO, ELEMENT, LOCATION, MEASURED, SAYS_NO, SPECIMEN
from pulsecrete.core.notes import Note, Template
from pulsecrete.core.places import (
    FLOOR,
    PLACE_COLUMNS,
    REGION,
    WITHDRAWAL,
    Place,
    PlaceKey,
    name_key,
)
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import (
    PATH,
    TIME,
    TRANSMISSION,
    VELOCITY,
    ZERO_OFFSET,
    Transmission,
    transmissions,
)
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.reading.dates import DATE, read_dates
from pulsecrete.sheets.reading.notes import SUMMARY_ROW

_MOST_CORES_AT_A_PLACE = 3  # under a location that is typed once


class Sheet(NamedTuple):
    """The rows of a table that are readings, with the names that hold for each."""

    readings: Readings
    rows: Ints  # their positions in the table
    row_names: list[str]  # such as "line 7"
    notes: list[Note]
    bare_strength: str = ""  # the header of its strengths, if that states no unit

    @classmethod
    def of(
        cls, readings: Readings, row_names: Sequence[str] = (), date_header: str = ""
    ) -> "Sheet":
        """Leave out summaries and withdrawn rows, and fill down names that are typed once."""
        names = row_names or [f"row {number}" for number in range(1, readings.size + 1)]
        summaries = summary_rows(readings)
        reasons = readings.text(WITHDRAWAL.name)
        withdrawn = [row for row, reason in enumerate(reasons) if reason.lower() not in SAYS_NO]
        said: list[Note] = []
        if summaries:
            said.append(SUMMARIES_LEFT_OUT(tuple(names[row] for row in summaries)))
        if withdrawn:
            locations = readings.text(LOCATION.name)
            described = [f"{locations[r]} ({names[r]}: {reasons[r]})".strip() for r in withdrawn]
            said.append(WITHDRAWN_LEFT_OUT(tuple(described)))
        rows = np.delete(np.arange(readings.size), [*summaries, *withdrawn])
        kept = readings.take(rows)
        # A heading may name the region of the rows below it, so it goes only after the filling.
        has_nothing = _has_nothing(kept)
        said += fill_down(kept) + _fill_dates_down(kept)
        if has_nothing.any():
            said.append(EMPTY_LEFT_OUT(tuple(names[row] for row in rows[has_nothing].tolist())))
            rows, kept = rows[~has_nothing], kept.take(np.flatnonzero(~has_nothing))
        read_dates(kept, date_header)
        row_names = [names[row] for row in rows.tolist()]
        return cls(kept, rows, row_names, said + _caution_on_zero_offset(kept, row_names))

    def take(self, rows: Ints) -> "Sheet":
        """Some of its rows. The two sheets share their notes."""
        row_names = [self.row_names[row] for row in rows.tolist()]
        return self._replace(
            readings=self.readings.take(rows), rows=self.rows[rows], row_names=row_names
        )


def _has_nothing(readings: Readings) -> Flags:
    """Which rows are a heading or a footnote. A value that holds for all rows says nothing."""
    varying = [values for values in readings.numbers.values() if not (values == values[:1]).all()]
    has_nothing = np.ones(readings.size, dtype=bool)
    for values in varying:
        has_nothing &= np.isnan(values)
    if has_nothing.all():  # then the rows are all alike, and none stands out as a heading
        has_nothing[:] = False
    has_nothing[list(readings.problems())] = False
    # An element that heads no rows below it is one that gave no reading.
    elements = readings.text(ELEMENT.name)
    for row in np.flatnonzero(has_nothing).tolist():
        is_heading = row + 1 < readings.size and not elements[row + 1]
        has_nothing[row] = is_heading or not elements[row]
    for column in (LOCATION, CORE_ID):
        if has_nothing.any():
            has_nothing &= np.array([not name for name in readings.text(column.name)])
    return has_nothing


def _caution_on_zero_offset(readings: Readings, row_names: list[str]) -> list[Note]:
    offsets = readings.column(ZERO_OFFSET.name)
    if not np.nan_to_num(offsets).any():
        return []
    # A stated velocity needs none, and nor does the slope of a traverse.
    is_stated = np.isnan(readings.column(PATH.name)) & ~np.isnan(readings.column(VELOCITY.name))
    # Nor does a rebound number alone.
    is_stated |= np.isnan(readings.column(TIME.name)) & ~np.isnan(readings.column(REBOUND.name))
    needs_one = ~is_stated & (transmissions(readings) != Transmission.INDIRECT)
    rows = np.flatnonzero(needs_one & np.isnan(offsets)).tolist()
    for row in rows:
        readings.cautions[row].append(NO_ZERO_OFFSET())
    return [ZERO_OFFSET_GAPS(tuple(row_names[row] for row in rows))] if rows else []


def summary_rows(readings: Readings) -> list[int]:
    return sorted(
        row
        for row, faults in readings.faults.items()
        if any(SUMMARY_ROW.matches(fault) for fault in faults)
    )


def fill_down(readings: Readings) -> list[Note]:
    """Fill, in place, the empty cells under a name that is typed on its group's first row only."""
    said: list[Note] = []
    continued = 0
    starts_group = np.zeros(readings.size, dtype=bool)
    for column in PLACE_COLUMNS:  # from the region inwards, as a name ends where its parent does
        typed = readings.texts.get(column.name)
        if typed is None:
            continue
        filled = list(typed)
        cells = ["" if cell.lower() in DITTO else cell for cell in typed]
        heads = _group_heads(cells, is_location=column == LOCATION)
        if column == LOCATION and _has_unplaced_cores(readings, cells, heads):
            heads = set()
        rows = []
        gaps = [row for row in range(1, readings.size) if not cells[row]]
        for row in gaps:
            is_under_head = filled[row - 1] in heads and not starts_group[row]
            is_ditto = bool(typed[row])
            if is_under_head or is_ditto:
                filled[row] = filled[row - 1]
                rows.append(row)
        starts_group[1:] |= np.array([a != b for a, b in pairwise(filled)], dtype=bool)
        if rows:
            readings.texts[column.name] = filled
            said.append(FILLED_DOWN(column.name, len(rows)))
            continued += _continue_transmission(readings, rows)
    if continued:
        said.append(FILLED_DOWN(TRANSMISSION.name, continued))
    return said


def _has_unplaced_cores(readings: Readings, locations: Sequence[str], heads: set[str]) -> bool:
    """Whether the strengths with no location are too many, or too irregular, to be the places'."""
    if MEASURED.name not in readings.numbers:
        return False
    at_places: list[set[float]] = [set()]
    for location, strength in zip(locations, readings.numbers[MEASURED.name].tolist(), strict=True):
        if location:
            at_places.append(set())
        if not np.isnan(strength):
            at_places[-1].add(strength)
    most = max(map(len, at_places))
    return most > (_MOST_CORES_AT_A_PLACE if len(heads) > 1 else 1)


def _fill_dates_down(readings: Readings) -> list[Note]:
    """A shot is of the date above it. A core is so only under a date that heads a group."""
    typed = readings.texts.get(DATE.name)
    if typed is None:
        return []
    cells = ["" if cell.lower() in DITTO else cell for cell in typed]
    is_of_cores = MEASURED.name in readings.numbers
    heads = _group_heads(cells, is_location=False) if is_of_cores else set(cells)
    filled = 0
    for row in range(1, readings.size):
        above, is_ditto = cells[row - 1], bool(typed[row])
        if above and not cells[row] and (above in heads or is_ditto):
            cells[row] = above
            filled += 1
    readings.texts[DATE.name] = cells
    return [FILLED_DOWN(DATE.name, filled)] if filled else []


def has_gaps_in(names: Sequence[str]) -> bool:
    return any(not name or name.lower() in DITTO for name in set(names))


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


def _continue_transmission(readings: Readings, rows: list[int]) -> int:
    """Rows that were filled down were read as their group's first was, up to one that says not."""
    stated = readings.numbers.get(TRANSMISSION.name)
    if stated is None:
        return 0
    filled, continued = set(rows), set()
    for row in rows:
        follows_head = row - 1 not in filled or row - 1 in continued
        if follows_head and np.isnan(stated[row]) and not np.isnan(stated[row - 1]):
            stated[row] = stated[row - 1]
            continued.add(row)
    return len(continued)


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


FILLED_DOWN = Template(
    "filled_down",
    "column cells",
    "filled {cells:plural noun} of {column:name} from above",
    noun="empty cell",
)
SUMMARIES_LEFT_OUT = Template(
    "summaries_left_out", "rows", "left out, as summing up other rows: {rows:list}"
)
WITHDRAWN_LEFT_OUT = Template("withdrawn_left_out", "rows", "left out, as withdrawn: {rows:list}")
EMPTY_LEFT_OUT = Template(
    "empty_left_out", "rows", "left out, as holding no location and no number: {rows:list}"
)
NO_ZERO_OFFSET = Template(
    "no_zero_offset",
    "",
    "no zero offset is given, though other rows have one, so none is taken off",
    advice="give it on every row, or 0 for none",
)
ZERO_OFFSET_GAPS = Template(
    "zero_offset_gaps",
    "rows",
    "taken with no zero offset, though other rows have one: {rows:list}",
    advice=NO_ZERO_OFFSET.advice,
)
