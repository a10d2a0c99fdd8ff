"""Take each laboratory's own level out of its strengths, before a flexible model sees them.

Trees and networks would otherwise learn to tell laboratories apart by their inputs, which is of no
use on a new one.
"""

from typing import NamedTuple

import numpy as np

from pulsecrete.core.api import Floats, Ints, Task, Texts
from pulsecrete_train.estimators.mixed_model import MixedModel
from pulsecrete_train.estimators.rebound_model import mixed_model_for


class Levelled(NamedTuple):
    """A row's levelled log strength is that of the `trend` plus its `departure`."""

    trend: MixedModel
    departures: Floats
    weights: Floats  # a study weighs as the root of its size, and the mean weight is one
    study: Ints


def level_studies(
    task: Task, names: tuple[str, ...], features: Floats, measured: Floats, study: Texts | None
) -> Levelled:
    trend = mixed_model_for(task, names).fit(features, measured, study)
    named = np.zeros(len(measured)) if study is None else study
    _, numbers, sizes = np.unique(named, return_inverse=True, return_counts=True)
    errors = np.log(measured / trend.predict(features))
    levels = np.bincount(numbers, errors) / sizes
    weights = sizes[numbers] ** -0.5
    return Levelled(trend, errors - levels[numbers], weights / weights.mean(), numbers)
