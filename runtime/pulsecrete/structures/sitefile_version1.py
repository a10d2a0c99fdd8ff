"""Bring a SITE.json of format version 1 to today's.

Version 1 kept a table's rows as they came: one for each shot, and with no element.
"""

from collections import defaultdict
from statistics import median
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pulsecrete.core.places import name_key
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import VELOCITY
from pulsecrete.structures.survey.cores import Core, Cores


class _Shot(NamedTuple):
    name: str
    velocity_m_s: float | None
    possible_defect: bool = False
    exclusion_reason: str = ""


class _Version1(Struct):
    cores: Cores
    survey: tuple[_Shot, ...] | None


def upgrade_site(stored: dict[str, Any]) -> dict[str, Any]:
    old = msgspec.convert(stored, _Version1)
    rows = _cores(old.cores.rows)
    transmission = rows[0].transmission.label if rows else old.cores.transmission
    cores = replace(old.cores, rows=rows, transmission=transmission)
    survey = None if old.survey is None else {"places": _places(old.survey, transmission)}
    return stored | {"cores": msgspec.to_builtins(cores), "survey": survey}


def _cores(rows: tuple[Core, ...]) -> tuple[Core, ...]:
    """Rows that repeat a core, one for each of its shots, become that core."""
    if not all(VELOCITY.name in row.inputs for row in rows):
        return rows
    by_core = defaultdict(list)
    for row in rows:
        by_core[row.place.key, row.measured_mpa, row.length_mm, row.diameter_mm].append(row)
    cores = []
    for number, shots in enumerate(by_core.values(), start=1):
        velocity = median(shot.inputs[VELOCITY.name] for shot in shots)
        inputs = shots[-1].inputs | {VELOCITY.name: velocity}
        cores.append(replace(shots[-1], inputs=inputs, number=number))
    return tuple(cores)


def _places(survey: tuple[_Shot, ...], transmission: str) -> list[dict[str, Any]]:
    """Rows of one name are one place if they agree as shots do. Others may be of two elements."""
    by_name = defaultdict(list)
    for shot in survey:
        by_name[name_key(shot.name), shot.possible_defect, shot.exclusion_reason].append(shot)
    places = []
    for shots in by_name.values():
        velocities = [shot.velocity_m_s for shot in shots if shot.velocity_m_s]
        if len(velocities) == len(shots):
            middle = median(velocities)
            if max(velocities) - min(velocities) <= PULSE_TEST.repeatability * middle:
                shots = [shots[0]._replace(velocity_m_s=middle)]
        places += [
            {
                "location": shot.name,
                "velocity_m_s": shot.velocity_m_s,
                "transmission": transmission,
                "too_slow": shot.possible_defect,
                "exclusion_reason": shot.exclusion_reason,
            }
            for shot in shots
        ]
    return places
