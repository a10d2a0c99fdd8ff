"""Which rows are of one mix. A fold that split them would test a model on what it had seen."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pulsecrete.core.api import Floats, Ints, cols
from pulsecrete_train.data.samples import Samples

_USUAL_AGES = (1, 2, 3, 4, 5, 7, 14, 21, 28, 42, 56, 60, 90, 91, 120, 180, 270, 360, 365)
_STANDARD_AGE = 28
_FEWEST_MIXES = 3


def mixes(samples: Samples) -> Ints:
    """A number for each row, shared by a mix's cubes and ages, and by a specimen's segments."""
    names = np.unique(samples.specimen, return_inverse=True)[1]
    if cols.SPECIMEN in samples.task.helpers and all(samples.specimen):
        return names
    mix = samples.task.mix
    of_the_mix = [
        column.name in mix.inputs and (bool(column.unit) or not _holds_ages(values))
        for column, values in zip(samples.inputs, samples.features.T, strict=True)
    ]
    amounts = np.nan_to_num(samples.features[:, of_the_mix], nan=-1)
    study = samples.study_numbers() if mix.only_within_study else np.zeros(len(samples))
    alike = np.unique(np.column_stack([amounts, study]), axis=0, return_inverse=True)[1].ravel()
    is_named = samples.specimen != ""
    if not is_named.any():
        return alike
    # Rows are of one mix if they share its amounts or its name, through any chain of rows.
    count = alike.max() + 1
    links = (alike[is_named], count + names[is_named])
    graph = coo_array((np.ones(is_named.sum()), links), shape=(count + names.max() + 1,) * 2)
    joined = connected_components(graph, directed=False)[1][alike]
    return np.unique(joined, return_inverse=True)[1]


def has_repeats(mix: Ints | None) -> bool:
    """Whether some mix has several rows, and there are mixes enough to hold one out."""
    return mix is not None and _FEWEST_MIXES <= len(np.unique(mix)) < len(mix)


def _holds_ages(values: Floats) -> bool:
    """A user's own column of ages may have any name."""
    seen = np.unique(values[~np.isnan(values)])
    return _STANDARD_AGE in seen and bool(np.isin(seen, _USUAL_AGES).all())
