"""Array types that all stages share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]


def none_if_nan(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
