"""What is known of a run: the content of run.json."""

import platform
from importlib.metadata import version
from typing import Any

import msgspec

from pulsecrete.core.api import Bounds, Envelope, HeldOutError, Provenance, SitePrior

FORMAT_VERSION = 2
_LIBRARIES = ("pulsecrete", "numpy", "scikit-learn", "xgboost", "lightgbm", "keras", "tensorflow")


def _installed_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


class RunRecord(msgspec.Struct, frozen=True, kw_only=True):
    """How a run was made, and what its model file will state."""

    format_version: int = FORMAT_VERSION
    task: str
    recipe: str
    settings: dict[str, Any]
    seed: int
    envelope: Envelope
    error: HeldOutError
    bounds: Bounds
    site_prior: SitePrior
    data: Provenance
    versions: dict[str, str] = msgspec.field(default_factory=_installed_versions)
