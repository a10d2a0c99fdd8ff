"""Array types that all stages share."""

from typing import Any

import numpy as np

Floats = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Ints = np.ndarray[tuple[Any, ...], np.dtype[np.signedinteger]]
Flags = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]
Texts = np.ndarray[tuple[Any, ...], np.dtype[np.object_]]


def none_if_nan(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
