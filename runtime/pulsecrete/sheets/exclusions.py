"""The cores that a sheet leaves out: by a reason of its own, or by a bar along their axis."""

import re

import numpy as np

from pulsecrete.core.columns import CORE_ID, MEASURED, SAYS_NO
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Template
from pulsecrete.core.places import (
    EXCLUSION,
    excluded,
    name_key,
)
from pulsecrete.core.specimens import (
    CORE_DIAMETER,
    CORE_LENGTH,
    REINFORCEMENT,
    ExcludedCore,
    Specimen,
)
from pulsecrete.sheets.rows import (
    Sheet,
    row_places,
)

NO_BAR, BAR_ACROSS, BAR_ALONG = range(len(REINFORCEMENT.categories))
BAR_ALONG_REASON = "a bar lies along its axis"
_SAYS_NONE = r"(no|none|nil|not|without|absent)\b[^,;]*"
_SAYS_ACROSS = r"across|transverse?|perpendicular|normal to|right angles"
_SAYS_ALONG = r"along|ax(is|ial)|longitud|parallel|lengthw"


def split_excluded(sheet: Sheet) -> tuple[Sheet, list[ExcludedCore]]:
    """The rows of the cores that count, and the other cores, which need not be readable."""
    readings = sheet.readings
    if not readings.texts.keys() & {EXCLUSION.name, REINFORCEMENT.name}:
        return sheet, []
    places, row_place = row_places(readings, sheet.row_names)
    cores = _core_of_each_row(sheet, row_place.tolist())
    left_out: dict[int, ExcludedCore] = {}
    bars = list(map(_bar, readings.text(REINFORCEMENT.name)))
    for row, stated in enumerate(readings.text(EXCLUSION.name)):
        reason = BAR_ALONG_REASON if bars[row] == BAR_ALONG else ""
        place = places[row_place[row]]
        if stated.lower() not in SAYS_NO:
            reason = excluded(place, stated).exclusion
        if reason:
            left_out.setdefault(
                cores[row], ExcludedCore(place, _crushed(sheet, cores[row]), reason)
            )

    kept = [row for row, core in enumerate(cores) if core not in left_out]
    for row in kept:
        if bars[row] is None:
            cell = readings.text(REINFORCEMENT.name)[row]
            raise InputError(BAR_OF_WHICH_DIRECTION(places[row_place[row]].label, cell))
    if readings.texts.pop(REINFORCEMENT.name, None):
        readings.numbers[REINFORCEMENT.name] = np.array([bar or np.nan for bar in bars])
    return sheet.take(np.array(kept, dtype=np.int64)), list(left_out.values())


def _bar(cell: str) -> int | None:
    """None if the cell tells of a bar, and not of its direction."""
    text = cell.lower()
    if text in SAYS_NO or re.fullmatch(_SAYS_NONE, text):
        return NO_BAR
    rest = re.sub(rf"({_SAYS_ACROSS})[\w ]{{0,12}}axis", "", text)
    if re.search(_SAYS_ALONG, rest):
        return BAR_ALONG
    return BAR_ACROSS if re.search(_SAYS_ACROSS, text) else None


def _core_of_each_row(sheet: Sheet, row_place: list[int]) -> list[int]:
    """The first row of each row's core. A core's further rows repeat its strength, or omit it."""
    strengths = sheet.readings.column(MEASURED.name)
    ids = list(map(name_key, sheet.readings.text(CORE_ID.name)))
    first_rows: dict[tuple[object, ...], int] = {}
    cores: list[int] = []
    for row, place in enumerate(row_place):
        is_below_its_core = (
            row > 0 and place == row_place[row - 1] and ids[row] in ("", ids[row - 1])
        )
        has_only_a_shot = np.isnan(strengths[row]) and not sheet.readings.text(EXCLUSION.name)[row]
        if is_below_its_core and has_only_a_shot:
            cores.append(cores[-1])
        else:
            cores.append(first_rows.setdefault((place, ids[row], strengths[row]), row))
    return cores


def _crushed(sheet: Sheet, row: int) -> Specimen | None:
    numbers = sheet.readings.row(row)
    if MEASURED.name not in numbers:
        return None
    sizes = (numbers.get(column.name) for column in (CORE_LENGTH, CORE_DIAMETER))
    return Specimen(sheet.row_names[row], numbers[MEASURED.name], *sizes)


BAR_OF_WHICH_DIRECTION = Template(
    "bar_of_which_direction",
    "core cell",
    "the reinforcement of the core at {core} is {cell!r}, and a core with a bar along its axis "
    "does not count",
    advice='write "along", "across" or "none"',
)
