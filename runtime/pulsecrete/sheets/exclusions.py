"""The cores that a sheet leaves out: by a reason of its own, or by a bar along their axis."""

import re

import numpy as np

from pulsecrete.core.columns import CORE_ID, MEASURED, SAYS_NO
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Template
from pulsecrete.core.places import EXCLUSION, excluded, name_key
from pulsecrete.core.specimens import (
    CORE_DIAMETER,
    CORE_LENGTH,
    REINFORCEMENT,
    ExcludedCore,
    Specimen,
)
from pulsecrete.sheets.rows import Sheet, row_places

NO_BAR, BAR_ACROSS, BAR_ALONG = range(len(REINFORCEMENT.categories))
_ACROSS = {"across", "transverse", "transversal", "perpendicular", "normal"}
_ALONG = {"along", "axial", "longitudinal", "parallel", "lengthwise"}
# Beside any other word, such as "surface" or "main", a direction may not be about the core's axis.
_PLAIN = {"a", "bar", "bars", "rebar", "steel", "yes", "to", "the", "its", "core", "axis"}
_OF_A_SIZE = {"mm", "x"}
_POSITION = {"at", "from", "top", "bottom", "end", "depth", "cover"}
_SAYS_NONE = r"(no|none|nil|not|without|absent)( (bars?|rebar|steel|reinforcement|found|present))*"


def split_excluded(sheet: Sheet) -> tuple[Sheet, list[ExcludedCore]]:
    """The rows of the cores that count, and the other cores, which need not be readable."""
    readings = sheet.readings
    if not readings.texts.keys() & {EXCLUSION.name, REINFORCEMENT.name}:
        return sheet, []
    places, row_place = row_places(readings, sheet.row_names)
    cores = _core_of_each_row(sheet, row_place.tolist())
    left_out: dict[int, ExcludedCore] = {}
    cells, core_ids = readings.text(REINFORCEMENT.name), readings.text(CORE_ID.name)
    bars = list(map(_bar, cells))
    for row, stated in enumerate(readings.text(EXCLUSION.name)):
        reason = f"a bar lies along its axis ({cells[row]})" if bars[row] == BAR_ALONG else ""
        place = places[row_place[row]]
        if stated.lower() not in SAYS_NO:
            reason = excluded(place, stated).exclusion
        if reason and (core := cores[row]) not in left_out:
            left_out[core] = ExcludedCore(place, _crushed(sheet, core, core_ids[core]), reason)

    kept = [row for row, core in enumerate(cores) if core not in left_out]
    for row in kept:
        if bars[row] is None:
            raise InputError(BAR_OF_WHICH_DIRECTION(places[row_place[row]].label, cells[row]))
    if readings.texts.pop(REINFORCEMENT.name, None):
        readings.numbers[REINFORCEMENT.name] = np.array([bar or np.nan for bar in bars])
    return sheet.take(np.array(kept, dtype=np.int64)), list(left_out.values())


def _bar(cell: str) -> int | None:
    """None if the cell tells of a bar, and not of its direction."""
    text = cell.lower().strip(" .")
    if text in SAYS_NO or re.fullmatch(_SAYS_NONE, text):
        return NO_BAR
    words = set(re.findall(r"\b[^\W\d]+\b", text)) - _PLAIN - _OF_A_SIZE
    if words and words <= _ALONG:
        return BAR_ALONG
    return BAR_ACROSS if words & _ACROSS and words <= _ACROSS | _POSITION else None


def _core_of_each_row(sheet: Sheet, row_place: list[int]) -> list[int]:
    """The first row of each row's core. A core's further rows repeat its strength, or omit it."""
    strengths = sheet.readings.column(MEASURED.name)
    ids = list(map(name_key, sheet.readings.text(CORE_ID.name)))
    reasons = sheet.readings.text(EXCLUSION.name)
    first_rows: dict[tuple[object, ...], int] = {}
    cores: list[int] = []
    for row, place in enumerate(row_place):
        is_below_its_core = (
            row > 0 and place == row_place[row - 1] and ids[row] in ("", ids[row - 1])
        )
        has_only_a_shot = np.isnan(strengths[row]) and not reasons[row]
        if is_below_its_core and has_only_a_shot:
            cores.append(cores[-1])
        else:
            cores.append(first_rows.setdefault((place, ids[row], strengths[row]), row))
    return cores


def _crushed(sheet: Sheet, row: int, core_id: str) -> Specimen | None:
    numbers = sheet.readings.row(row)
    if MEASURED.name not in numbers:
        return None
    length, diameter = (numbers.get(column.name) for column in (CORE_LENGTH, CORE_DIAMETER))
    return Specimen(sheet.row_names[row], numbers[MEASURED.name], length, diameter, core_id)


BAR_OF_WHICH_DIRECTION = Template(
    "bar_of_which_direction",
    "core cell",
    "the reinforcement of the core at {core} is {cell!r}, and a core with a bar along its axis "
    "does not count",
    advice='write "along", "across" or "none"',
)
