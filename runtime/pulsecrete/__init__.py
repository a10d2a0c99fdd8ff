"""Concrete strength from pulse velocity or a mix design, offline."""

import os

# onnxruntime reads this once, on import. Every stage imports this package first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from pulsecrete.errors import InputError, ModelFileError, PulsecreteError
from pulsecrete.model import Model, load
from pulsecrete.prediction.estimates import Estimates, Explanation

__version__ = "0.2.0"
__all__ = [
    "Estimates",
    "Explanation",
    "InputError",
    "Model",
    "ModelFileError",
    "PulsecreteError",
    "load",
]
