"""Rebound numbers that were read with no pulse, or that were refused."""

from collections.abc import Mapping

import numpy as np

from pulsecrete.core.arrays import Flags, Ints
from pulsecrete.core.groups import Groups, only
from pulsecrete.core.notes import Note
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.hammer import AS_READ
from pulsecrete.core.tasks.pulse import TIME, VELOCITY, Transmission, transmissions
from pulsecrete.core.tasks.rebound import IMPACTS_SCATTER, REBOUND, TOO_FEW_IMPACTS
from pulsecrete.structures.survey.columns import REFUSED_REBOUND

_OF_A_PULSE = (VELOCITY.name, TIME.name)
_OF_A_HAMMER = (REBOUND.name, AS_READ, REFUSED_REBOUND.name)


def is_rebound_alone(shots: Readings) -> Flags:
    """Which shots are of a hammer and of no pulse. They have no transmission."""
    return _has_any(shots, _OF_A_HAMMER) & ~_has_any(shots, _OF_A_PULSE)


def transmission_of(inputs: Mapping[str, float]) -> Transmission | None:
    """Of one shot, or None for a rebound number alone."""
    names = inputs.keys()
    if names.isdisjoint(_OF_A_PULSE) and not names.isdisjoint(_OF_A_HAMMER):
        return None
    return Transmission.of(inputs)


def joined_transmissions(shots: Readings, owners: Ints) -> Ints:
    """Each shot's transmission. A rebound number alone joins the best of its owner's pulses."""
    kinds, is_alone = transmissions(shots), is_rebound_alone(shots)
    if not is_alone.any():
        return kinds
    by_owner = Groups(owners, int(owners.max()) + 1)
    of_pulses = only(~is_alone, kinds.astype(float))
    best = np.nan_to_num(by_owner.lowest(of_pulses), nan=Transmission.DIRECT)
    return np.where(is_alone, by_owner.to_rows(best), kinds).astype(np.int64)


def mark_refused_rebounds(shots: Readings) -> None:
    """In place, as a number: the record and its tables keep a shot's numbers, and no cautions."""
    rows = [row for row, cautions in shots.cautions.items() if any(map(_refuses_rebound, cautions))]
    if rows:
        marks = shots.numbers[REFUSED_REBOUND.name] = shots.column(REFUSED_REBOUND.name).copy()
        marks[rows] = 1


def _refuses_rebound(note: Note) -> bool:
    is_discarded = note.code in (IMPACTS_SCATTER.code, TOO_FEW_IMPACTS.code)
    return is_discarded or note.values.get("column") == REBOUND.name


def _has_any(shots: Readings, names: tuple[str, ...]) -> Flags:
    found = np.zeros(shots.size, dtype=bool)
    for name in shots.numbers.keys() & names:
        found |= ~np.isnan(shots.numbers[name])
    return found
