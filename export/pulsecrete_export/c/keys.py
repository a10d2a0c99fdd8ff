"""Integers that sort as doubles do, with NaN above all. helpers/key.c.jinja is the same in C.

A processor with no hardware for doubles compares two keys in a tenth of the time.
"""

from typing import Any

import numpy as np

from pulsecrete.core.api import Floats, Ints

KEY_OF_INFINITY = 0x7FF << 52
_MAGNITUDE = 2**63 - 1


def key_of(values: Any) -> Ints:
    doubles = np.asarray(values, dtype=float)
    magnitudes = doubles.view(np.int64) & _MAGNITUDE
    return np.where(doubles < 0, -magnitudes, magnitudes)


def value_of(keys: Ints) -> Floats:
    return np.copysign(np.abs(keys).view(float), keys)
