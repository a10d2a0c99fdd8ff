"""Which mixes and ages a plant's batches stand for."""

import numpy as np

from pulsecrete.calibration.arithmetic import at_standard_age
from pulsecrete.calibration.reach import FACTOR_MARGIN, Reach
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.plants.notes import UnlikeTheBatches

_AGES_TRIED = 64
_MIXES_TRIED = 8


def reach_of(file: ModelFile, features: Floats, shape_factor: float) -> Reach:
    """Mixes are compared at one age, since a lean one at 28 days is like a rich one at 7.

    A plant's batches stand for its other mixes too, so no amount is checked.
    """
    standard = at_standard_age(file.metadata, features)
    estimate = file.site_outputs(standard)[0]
    reach = Reach((AGE,), file.envelope.inputs, features, estimate, shape_factor, UnlikeTheBatches)
    ages = [*reach.ranges[AGE], *_ages_of_like_strength(file, features)]
    reach.ranges[AGE] = min(ages), max(ages)
    return reach


def _ages_of_like_strength(file: ModelFile, features: Floats) -> list[float]:
    """Those at which its mixes are within the margin of their strength at the tested ages."""
    column = file.envelope.names.index(AGE)
    tested = features[:, column]
    youngest, oldest = np.maximum(file.envelope.inputs[column].range, 1)
    whole_days = np.geomspace(youngest, oldest, _AGES_TRIED).round()
    ages = np.concatenate([[tested.min(), tested.max()], whole_days])
    mixes = np.unique(at_standard_age(file.metadata, features), axis=0)
    mixes = mixes[np.linspace(0, len(mixes) - 1, _MIXES_TRIED).astype(int)]
    rows = np.repeat(mixes, len(ages), axis=0)
    rows[:, column] = np.tile(ages, len(mixes))
    strengths = file.site_outputs(rows)[0].reshape(len(mixes), -1).mean(axis=0)
    is_alike = (strengths >= strengths[0] / FACTOR_MARGIN) & (
        strengths <= strengths[1] * FACTOR_MARGIN
    )
    return [float(days) for days in ages[is_alike]]
