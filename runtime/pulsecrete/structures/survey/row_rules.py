"""What a table that is scored row by row must still take from its other rows."""

from collections.abc import Collection

import numpy as np

from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note
from pulsecrete.core.places import PLACE_COLUMNS, REGION
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.pulse import PATH, TRANSMISSION
from pulsecrete.sheets.rows import fill_down, has_gaps_in, row_places, summary_rows
from pulsecrete.structures.survey.notes import UNNAMED_TRAVERSE
from pulsecrete.structures.survey.shots import is_timed_indirect, take_slopes


def naming_columns(task: Task, found: Collection[str]) -> tuple[Column, ...]:
    """What a table with the found columns must also be read for: its regions, or its places."""
    wanted = PLACE_COLUMNS if TRANSMISSION.name in found else (REGION,)
    return tuple(column for column in wanted if not task.has_input(column.name))


def rows_depend_on_others(readings: Readings) -> bool:
    """Whether the rows may hold a name that is typed once, or part of a traverse."""
    has_gaps = any(has_gaps_in(readings.texts.get(column.name, ())) for column in PLACE_COLUMNS)
    return has_gaps or bool(is_timed_indirect(readings).any())


def relate_rows(readings: Readings) -> list[Note]:
    """Fill names down, and give a traverse's shots its slope, in place. Returns what to say."""
    if not rows_depend_on_others(readings):
        return []
    said = _fill_down_past_summaries(readings)
    rows = np.flatnonzero(is_timed_indirect(readings))
    if len(rows) > 1:
        places, row_place = row_places(readings, [f"row {row}" for row in range(readings.size)])
        take_slopes(readings, row_place)
        unnamed = [row for row in rows.tolist() if not places[row_place[row]].is_named]
        if len(set(readings.column(PATH.name)[unnamed])) > 1:
            for row in unnamed:
                readings.cautions[row].append(UNNAMED_TRAVERSE())
    return said


def _fill_down_past_summaries(readings: Readings) -> list[Note]:
    rows = np.delete(np.arange(readings.size), summary_rows(readings))
    kept = readings.take(rows)
    said = fill_down(kept)
    for column in PLACE_COLUMNS:
        if column.name in kept.texts:
            cells = np.array(readings.texts[column.name], dtype=object)
            cells[rows] = kept.texts[column.name]
            readings.texts[column.name] = cells.tolist()
    if TRANSMISSION.name in kept.numbers:
        readings.numbers[TRANSMISSION.name][rows] = kept.numbers[TRANSMISSION.name]
    return said
