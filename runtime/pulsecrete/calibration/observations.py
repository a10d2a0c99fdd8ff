"""A plant's results, as its Gaussian process sees them."""

from typing import NamedTuple

from pulsecrete.core.arrays import Floats
from pulsecrete.core.groups import Groups


class Observations(NamedTuple):
    """One entry per result."""

    terms: Floats
    coordinates: Floats  # of its mix
    residuals: Floats  # log(measured / estimate)
    noise: Floats  # as on a typical site
    estimates: Floats  # the model's own
    batches: Groups
