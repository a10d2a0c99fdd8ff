"""A run to one ONNX file, that file to C, and the proof that all agree.

Names load on first use, so that `pulsecrete --help` works without the export extra.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "export": "exporting",
    "verify": "verification.comparison",
    "embed": "embedding.folder",
    "verify_results": "embedding.results",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
