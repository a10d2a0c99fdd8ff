"""Concrete strength from pulse velocity or a mix design, offline."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pulsecrete.core.release import __version__ as __version__

# onnxruntime reads this once, on import. Every stage imports this package first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from pulsecrete.core.errors import InputError, ModelFileError, PulsecreteError
    from pulsecrete.core.estimates import Estimates, Explanation
    from pulsecrete.model import Model, load
    from pulsecrete.plants.design.result import OutOfReachError

__all__ = [
    "Estimates",
    "Explanation",
    "InputError",
    "Model",
    "ModelFileError",
    "OutOfReachError",
    "PulsecreteError",
    "load",
]


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command can set up its process before numpy loads."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "core.errors" if name.endswith("Error") else "model"
    if name == "OutOfReachError":
        home = "plants.design.result"
    found = globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
    return found


def __dir__() -> list[str]:
    return [*globals(), *__all__]
