"""Sum up the training mixes, so that a design can stay among mixes like them."""

import math

import numpy as np
from sklearn.linear_model import QuantileRegressor

from pulsecrete.core.api import Floats, RealMixes
from pulsecrete.plants.api import MATERIALS, spreads_of
from pulsecrete_train.data.samples import Samples

_MOST_FITTED = 2000  # mixes, in a linear programme whose time grows quickly


def summarise_mixes(samples: Samples) -> RealMixes | None:
    """A mix counts once, however often it was tested. None for a task that has no mixes."""
    if not samples.task.has_mix_amounts:
        return None
    given = dict(zip(samples.names, np.nan_to_num(samples.features).T, strict=True))
    none = np.zeros(len(samples))
    mixes = np.unique(np.column_stack([given.get(name, none) for name in MATERIALS]), axis=0)
    saving = _water_per_superplasticizer(mixes)
    return RealMixes(len(mixes), saving, spreads_of(mixes, saving))


def _water_per_superplasticizer(mixes: Floats) -> float:
    """The fall of the median water with each kilogram. A few huge doses would set it alone."""
    mixes = mixes[:: math.ceil(len(mixes) / _MOST_FITTED)]
    water, dose = (mixes[:, MATERIALS.index(name)] for name in ("water", "superplasticizer"))
    usual = dose <= np.percentile(dose, 97.5, method="higher")
    if np.ptp(dose[usual]) == 0:
        return 0.0
    line = QuantileRegressor(quantile=0.5, alpha=0).fit(dose[usual, None], water[usual])
    return max(0.0, round(-float(line.coef_[0]), 1))
