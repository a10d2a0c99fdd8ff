"""How far the quantities of real mixes range, which bounds a design."""

import math

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Interval
from pulsecrete.core.modelfile.metadata import Spread
from pulsecrete.plants.design.quantities import (
    EQUIVALENT_RATIO,
    EQUIVALENT_WATER,
    SHARES_OF_BINDER,
    Quantity,
    workability_proxies,
)

# The percentiles between which a quantity is usual, and the widest to which a design may go.
_CENTRAL = ((10, 90), (5, 95))
_PERCENTILES = {
    # Every search drives the water to its minimum, and the driest mixes are too stiff to place.
    EQUIVALENT_WATER: ((25, 90), (5, 95)),
    EQUIVALENT_RATIO: ((10, 99), (5, 100)),
}
_DIGITS = 3


def spreads_of(mixes: Floats, water_saving: float) -> dict[str, Spread]:
    """By quantity, for mixes x MATERIALS. `water_saving` is per kg of superplasticizer."""
    return {q.name: _spread(q, q.of(mixes)) for q in workability_proxies(water_saving)}


def _spread(quantity: Quantity, values: Floats) -> Spread:
    values = values[~np.isnan(values)]
    percentiles = _PERCENTILES.get(quantity.name, _CENTRAL)
    if quantity not in SHARES_OF_BINDER:
        return Spread(*(_between(values, *pair) for pair in percentiles))
    # A mix may go without, and those that do say nothing of how much is usual.
    used = values[values > 0] if values.any() else values
    return Spread(*((0.0, _between(used, *pair)[1]) for pair in percentiles))


def _between(values: Floats, low: float, high: float) -> Interval:
    """Two percentiles, rounded outwards, so that a few mixes that agree stay inside."""
    least = float(np.percentile(values, low, method="lower"))
    most = float(np.percentile(values, high, method="higher"))
    if most <= 0:
        return 0.0, 0.0
    decimals = _DIGITS - 1 - math.floor(math.log10(most))
    scale = 10.0**decimals
    edges = math.floor(round(least * scale, 6)), math.ceil(round(most * scale, 6))
    return round(edges[0] / scale, decimals), round(edges[1] / scale, decimals)
