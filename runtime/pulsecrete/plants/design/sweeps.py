"""Vary one thing in a mix, and keep its volume."""

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.tasks.ingredients import AGGREGATES
from pulsecrete.plants.design.materials import NO_MATERIALS, Materials
from pulsecrete.plants.design.quantities import MATERIALS

COARSE = ("nca", "rca")
_NATURAL, _RECYCLED = map(MATERIALS.index, COARSE)


def replaced(mix: Floats, shares: Floats, materials: Materials = NO_MATERIALS) -> Floats:
    """The mix at each recycled share by mass. Its coarse aggregate fills the same volume in all."""
    litres_per_kg = materials.litres_per_kg[[_NATURAL, _RECYCLED]]
    proportions = np.column_stack([1 - shares, shares])
    masses = mix[[_NATURAL, _RECYCLED]] @ litres_per_kg / (proportions @ litres_per_kg)
    mixes = np.tile(mix, (len(shares), 1))
    mixes[:, [_NATURAL, _RECYCLED]] = proportions * masses[:, None]
    return mixes


def varied(mix: Floats, material: str, amounts: Floats) -> Floats:
    """The mix with each amount of a material. The other aggregates give or take the room.

    They are NaN where they have too little to give.
    """
    litres_per_kg, position = NO_MATERIALS.litres_per_kg, MATERIALS.index(material)
    yields = np.isin(MATERIALS, [column.name for column in AGGREGATES if column.name != material])
    room = mix[yields] @ litres_per_kg[yields]
    left = room - (amounts - mix[position]) * litres_per_kg[position]
    mixes = np.tile(mix, (len(amounts), 1))
    mixes[:, yields] *= np.where(left >= 0, left / (room or np.nan), np.nan)[:, None]
    mixes[:, position] = amounts
    return mixes
