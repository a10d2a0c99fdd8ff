"""Specimens that the public tables hold more than once."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from pulsecrete.core.api import REBOUND_TEST, Floats, Ints, cols
from pulsecrete_train.data.samples import Samples

# How far apart two readings of one published plot may be, in the logarithm of each number.
_VELOCITY_SLACK = 0.01
_STRENGTH_SLACK = 0.05


def without_q_values(samples: Samples, studies: Collection[str]) -> Samples:
    """The samples, with no rebound number on a specimen's second row in these studies."""
    if not studies or not samples.task.takes(REBOUND_TEST):
        return samples
    features = samples.features.copy()
    for study in studies:
        rows = np.flatnonzero(samples.study == study)
        first = np.unique(_positions(samples)[rows], axis=0, return_index=True)[1]
        features[np.delete(rows, first), samples.names.index(cols.REBOUND.name)] = np.nan
    return replace(samples, features=features)


def share_specimens(upv: Samples, sonreb: Samples) -> tuple[Samples, Samples]:
    """The two tables, with each study in one. A study that both hold keeps its rows in `upv`.

    Those rows take the rebound numbers of the same specimens in `sonreb`.
    """
    rebound = upv.names.index(cols.REBOUND.name)
    features = upv.features.copy()
    sonreb = sonreb.take(sonreb.has_rebound)
    for study in np.unique(sonreb.study):
        own, other = np.flatnonzero(upv.study == study), sonreb.take(sonreb.study == study)
        in_own, in_other = _matches(_positions(upv)[own], _positions(other))
        features[own[in_own], rebound] = other.features[in_other, rebound]
    return replace(upv, features=features), sonreb.take(~np.isin(sonreb.study, upv.study))


def _positions(samples: Samples) -> Floats:
    """Each row's velocity and strength, in units of their slack."""
    velocity = samples.features[:, samples.names.index(cols.VELOCITY.name)]
    logs = np.log(np.column_stack([velocity, samples.measured]))
    return logs / [_VELOCITY_SLACK, _STRENGTH_SLACK]


def _matches(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """The closest pairs, one to one, that are within the slack."""
    distances = np.linalg.norm(first[:, None] - second[None], axis=2)
    rows, columns = linear_sum_assignment(np.minimum(distances, 1))
    close = distances[rows, columns] < 1
    return rows[close], columns[close]
