"""How a plant's coefficients drift from mix to mix: the kernel of its Gaussian process.

Two results are alike in as far as their mixes lie near each other and their drifting terms agree.
The export traces this code.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.modelfile.site_prior import SitePrior
from pulsecrete.core.tasks.rac import mix_coordinates

COORDINATES = tuple(mix_coordinates(defaultdict(lambda: 1.0)))


def drifting(prior: SitePrior) -> list[int]:
    """The positions of the site terms whose coefficients drift."""
    return [index for index, name in enumerate(prior.terms) if name in prior.plant.drift_sd]


def drift_variances(prior: SitePrior) -> Floats:
    return np.square([prior.plant.drift_sd[prior.terms[index]] for index in drifting(prior)])


def coordinates_of(names: Sequence[str], filled: Any) -> Any:
    """Rows x coordinates. `filled` has a column for each of `names`."""
    none = filled[:, 0] * 0  # of an ingredient that the model lacks
    inputs = defaultdict(lambda: none, {name: filled[:, n] for n, name in enumerate(names)})
    columns = [values[:, None] for values in mix_coordinates(inputs).values()]
    return np.concatenate(columns, axis=1)


def nearness(coordinates: Any, anchors: Any) -> Any:
    """Matern's 3/2 correlation of rows x coordinates with coordinates x anchors."""
    of_rows = (coordinates * coordinates).sum(axis=1)[:, None]
    squares = of_rows + (anchors * anchors).sum(axis=0) - (coordinates * 2) @ anchors
    distance = np.sqrt(np.maximum(squares, 0) * 3)
    return (distance + 1) * np.exp(-distance)
