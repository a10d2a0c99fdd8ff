"""What is measured of a mix. Each quantity is a weighted sum of its amounts, or a ratio of two.

So a limit on any of them is a plane, and the mixes within all limits are one convex body.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Interval
from pulsecrete.core.modelfile.metadata import Spread
from pulsecrete.core.tasks.ingredients import ADDITIONS, AMOUNTS, USUAL_DENSITIES
from pulsecrete.core.tasks.rac import BINDERS

# The columns of every array of mixes in this package.
MATERIALS = tuple(column.name for column in AMOUNTS)
LITRES = 1000.0  # in a cubic metre

Weights = Mapping[str, float]  # by material


def vector(weights: Weights) -> Floats:
    return np.array([weights.get(name, 0.0) for name in MATERIALS], dtype=float)


def unit_weights(*materials: str) -> dict[str, float]:
    """The weights that add these materials up."""
    return dict.fromkeys(materials, 1.0)


class Quantity(NamedTuple):
    name: str
    unit: str
    sum_of: Weights
    divided_by: Weights = {}  # noqa: RUF012 (never changed, and a proxy would not pickle)

    def of(self, mixes: Floats) -> Floats:
        """Its value for each mix. NaN where a ratio has nothing to divide by."""
        total = mixes @ vector(self.sum_of)
        if not self.divided_by:
            return total
        divisor = mixes @ vector(self.divided_by)
        return total / np.where(divisor > 0, divisor, np.nan)


def amount_of(material: str) -> Quantity:
    return Quantity(material, "kg/m3", unit_weights(material))


_BINDER = unit_weights(*BINDERS)
_ADDITIONS = [column.name for column in ADDITIONS]
_IN_PASTE = (*BINDERS, "water", "superplasticizer")

BINDER = Quantity("total_binder", "kg/m3", _BINDER)
WATER_BINDER = Quantity("water_binder_ratio", "", unit_weights("water"), _BINDER)
WATER_CEMENT = Quantity("water_cement_ratio", "", unit_weights("water"), unit_weights("cement"))
RECYCLED_SHARE = Quantity("recycled_share", "", unit_weights("rca"), unit_weights("rca", "nca"))
RECYCLED_SAND_SHARE = Quantity(
    "recycled_sand_share", "", unit_weights("rfa"), unit_weights("rfa", "nfa")
)
SAND_SHARE = Quantity(
    "sand_share", "", unit_weights("nfa", "rfa"), unit_weights("nfa", "rfa", "nca", "rca")
)
# Training tables give no densities, so a design's paste is measured as theirs has to be.
PASTE = Quantity("paste_volume", "litres", {m: LITRES / USUAL_DENSITIES[m] for m in _IN_PASTE})
SHARES_OF_BINDER = (
    *(
        Quantity(f"{m}_share", "", unit_weights(m), _BINDER)
        for m in (*_ADDITIONS, "superplasticizer")
    ),
    Quantity("additions_share", "", unit_weights(*_ADDITIONS), _BINDER),
)
EQUIVALENT_WATER, EQUIVALENT_RATIO = "equivalent_water", "equivalent_water_binder_ratio"

# The percentiles between which a quantity is usual, and the widest to which a design may go.
_CENTRAL = ((10, 90), (5, 95))
_PERCENTILES = {
    # Every search drives the water to its minimum, and the driest mixes are too stiff to place.
    EQUIVALENT_WATER: ((25, 90), (5, 95)),
    EQUIVALENT_RATIO: ((10, 99), (5, 100)),
}
_DIGITS = 3
_WATER_MARGIN, _SHARE_MARGIN = 0.01, 0.05  # of the value, past a plant's own mixes


def workability_proxies(water_per_superplasticizer: float) -> tuple[Quantity, ...]:
    """The quantities that a model file sums up, which stand in for workability.

    The equivalent water is the water, plus what the superplasticizer saves of it.
    """
    water = {"water": 1.0, "superplasticizer": water_per_superplasticizer}
    return (
        Quantity(EQUIVALENT_WATER, "kg/m3", water),
        Quantity(EQUIVALENT_RATIO, "", water, _BINDER),
        SAND_SHARE,
        PASTE,
        *SHARES_OF_BINDER,
    )


def spreads_of(mixes: Floats, water_saving: float) -> dict[str, Spread]:
    """How far each ranges in real mixes x MATERIALS. The saving is per kg of superplasticizer."""
    return {q.name: _spread(q, q.of(mixes)) for q in workability_proxies(water_saving)}


def plant_ranges(mixes: Floats, water_saving: float) -> Iterator[tuple[Quantity, Interval]]:
    """How a plant makes its mixes workable, and how much of each addition it has used."""

    def span(quantity: Quantity, margin: float) -> Interval:
        low, high = _percentile_range(quantity.of(mixes), *_CENTRAL[1])
        return low * (1 - margin), high * (1 + margin)

    equivalent_water, water = workability_proxies(water_saving)[0], amount_of("water")
    yield equivalent_water, span(equivalent_water, _WATER_MARGIN)
    yield water, (span(water, _WATER_MARGIN)[0], math.inf)
    yield SAND_SHARE, span(SAND_SHARE, _SHARE_MARGIN)
    for share in SHARES_OF_BINDER:
        if "superplasticizer" in share.sum_of:
            yield share, span(share, _SHARE_MARGIN)
        else:
            yield share, (0, _spread(share, share.of(mixes)).widest[1] * (1 + _SHARE_MARGIN))


def _spread(quantity: Quantity, values: Floats) -> Spread:
    values = values[~np.isnan(values)]
    percentiles = _PERCENTILES.get(quantity.name, _CENTRAL)
    if quantity not in SHARES_OF_BINDER:
        return Spread(*(_percentile_range(values, *pair) for pair in percentiles))
    # A mix may go without, and those that do say nothing of how much is usual.
    used = values[values > 0] if values.any() else values
    return Spread(*((0.0, _percentile_range(used, *pair)[1]) for pair in percentiles))


def _percentile_range(values: Floats, low: float, high: float) -> Interval:
    """Two percentiles, rounded outwards, so that a few mixes that agree stay inside."""
    least = float(np.percentile(values, low, method="lower"))
    most = float(np.percentile(values, high, method="higher"))
    if most <= 0:
        return 0.0, 0.0
    decimals = _DIGITS - 1 - math.floor(math.log10(most))
    scale = 10.0**decimals
    edges = math.floor(round(least * scale, 6)), math.ceil(round(most * scale, 6))
    return round(edges[0] / scale, decimals), round(edges[1] / scale, decimals)
