"""A few typical rows, against which an estimate is explained."""

import numpy as np

from pulsecrete.core.api import Floats, Ints
from pulsecrete_train.data.samples import Samples

_HALVINGS = 3


def background_rows(samples: Samples) -> Floats:
    """The column-wise medians of eight equal groups of similar rows, to three digits.

    Equal groups need no weights, and a median keeps the zeros and gaps that most rows have.
    """
    features = np.ma.masked_invalid(samples.features)
    spread = np.ma.masked_equal(features.std(axis=0), 0)
    scaled = ((features - features.mean(axis=0)) / spread).filled(0)
    groups = [np.arange(len(samples))]
    for _ in range(_HALVINGS):
        groups = [half for group in groups for half in _halves(scaled, group)]
    return np.array([[_typical(column) for column in samples.features[g].T] for g in groups])


def _halves(scaled: Floats, rows: Ints) -> list[Ints]:
    """Split along the direction in which the rows differ most."""
    centred = scaled[rows] - scaled[rows].mean(axis=0)
    direction = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]
    direction *= np.sign(direction[np.abs(direction).argmax()])
    return np.array_split(rows[np.argsort(centred @ direction, kind="stable")], 2)


def _typical(column: Floats) -> float:
    known = np.sort(column[~np.isnan(column)])
    if len(known) < len(column) / 2:
        return np.nan
    return float(f"{known[len(known) // 2]:.3g}")
