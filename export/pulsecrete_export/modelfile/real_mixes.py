"""Sum up the training mixes, so that a design can stay among mixes like them."""

import math

import numpy as np
from sklearn.linear_model import QuantileRegressor

from pulsecrete.core.api import Floats, Interval, RealMixes, Spread
from pulsecrete.plants.api import (
    EQUIVALENT_RATIO,
    EQUIVALENT_WATER,
    MATERIALS,
    SHARES_OF_BINDER,
    Quantity,
    signs_of_a_real_mix,
)
from pulsecrete_train.data.samples import Samples

# The percentiles between which a quantity is usual, and the widest to which a design may go.
_CENTRAL = ((10, 90), (5, 95))
_PERCENTILES = {
    # Every search presses on the least water, and the driest mixes are too stiff to place.
    EQUIVALENT_WATER: ((25, 90), (5, 95)),
    EQUIVALENT_RATIO: ((10, 99), (5, 100)),
}
_DIGITS = 3
_MOST_FITTED = 2000  # mixes, in a linear programme whose time grows quickly


def summarise_mixes(samples: Samples) -> RealMixes | None:
    """A mix counts once, however often it was tested. None for a task that has no mixes."""
    if not samples.task.has_mix_amounts:
        return None
    given = dict(zip(samples.names, np.nan_to_num(samples.features).T, strict=True))
    none = np.zeros(len(samples))
    mixes = np.unique(np.column_stack([given.get(name, none) for name in MATERIALS]), axis=0)
    saving = _water_per_superplasticizer(mixes)
    spreads = {q.name: _spread(q, q.of(mixes)) for q in signs_of_a_real_mix(saving)}
    return RealMixes(len(mixes), saving, spreads)


def _water_per_superplasticizer(mixes: Floats) -> float:
    """The fall of the median water with each kilogram. A few huge doses would set it alone."""
    mixes = mixes[:: math.ceil(len(mixes) / _MOST_FITTED)]
    water, dose = (mixes[:, MATERIALS.index(name)] for name in ("water", "superplasticizer"))
    usual = dose <= np.percentile(dose, 97.5, method="higher")
    if np.ptp(dose[usual]) == 0:
        return 0.0
    line = QuantileRegressor(quantile=0.5, alpha=0).fit(dose[usual, None], water[usual])
    return max(0.0, round(-float(line.coef_[0]), 1))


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
