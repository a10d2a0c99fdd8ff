"""The columns of a pulse-velocity reading, and the kinds of transmission."""

from collections.abc import Collection, Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import YES_OR_NO, Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.readings import Readings


class Transmission(IntEnum):
    """Where the transducers stand, the best first. The values are the model file's codes."""

    DIRECT = 0
    SEMI_DIRECT = 1
    INDIRECT = 2

    @property
    def label(self) -> str:
        return TRANSMISSION.categories[self][0]

    @classmethod
    def named(cls, label: str) -> "Transmission":
        kinds = {kind.label: kind for kind in cls}
        if label not in kinds:
            raise InputError(f"The transmission is one of {', '.join(kinds)}, not {label!r}.")
        return kinds[label]

    @classmethod
    def of(cls, inputs: Mapping[str, float]) -> "Transmission":
        return cls(int(inputs.get(TRANSMISSION.name, _UNSTATED)))


_UNSTATED = Transmission.DIRECT


VELOCITY = Column("velocity_m_s", "m/s", "pulse velocity", limits=(900, 6500), empty="required")
TRANSMISSION = Column(
    "transmission",
    description="transducer arrangement",
    categories=(
        ("direct", "direct transmission", "cross probing", "d"),
        ("semi-direct", "semi-direct transmission", "sd"),
        ("indirect", "indirect transmission", "surface", "surface probing", "i", "id"),
    ),
    known_by_content=True,
)
PATH = Column("path_mm", "mm", "path length", limits=(20, 20_000))
TIME = Column("time_us", "us", "transit time", limits=(3, 25_000))
ZERO_OFFSET = Column("zero_offset_us", "us", "zero offset", limits=(-50, 100))
STEEL = Column("steel_nearby", description="steel nearby", categories=YES_OR_NO)
CONCRETE_TYPE = Column("concrete_type", is_text=True, entry="")  # the scope reads its other names


def may_hold_traverses(found: Collection[str]) -> bool:
    """Whether a table with these columns can have indirect shots at several spacings."""
    return TRANSMISSION.name in found and PATH.name in found and TIME.name in found


def transmissions(readings: Readings) -> Ints:
    """Each row's `Transmission`. A reading that does not say counts as direct."""
    return transmission_codes(readings.column(TRANSMISSION.name)).astype(np.int64)


def transmission_codes(stated: Any) -> Any:
    """The same for a column of codes: an array, or the export's symbol."""
    return np.where(np.isnan(stated), _UNSTATED, stated)
