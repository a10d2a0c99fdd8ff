"""What is known of a run, and its training rows: the content of run.json and rows.json."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from pulsecrete.core.api import (
    Bounds,
    Envelope,
    Floats,
    HeldOutError,
    Provenance,
    SitePrior,
    task_named,
)
from pulsecrete_train.data.samples import Samples

FORMAT_VERSION = 3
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


class _Rows(msgspec.Struct):
    """By column. None is an empty cell."""

    inputs: dict[str, list[float | None]]
    measured_mpa: list[float]
    held_out_mpa: list[float]
    study: list[str]
    specimen: list[str]


def write_rows(samples: Samples, held_out: Floats, path: Path) -> None:
    rows = _Rows(
        inputs=dict(zip(samples.names, samples.features.T.tolist(), strict=True)),
        measured_mpa=samples.measured.tolist(),
        held_out_mpa=held_out.tolist(),
        study=samples.study.tolist(),
        specimen=samples.specimen.tolist(),
    )
    path.write_bytes(msgspec.json.encode(rows))


def read_rows(path: Path, record: RunRecord) -> tuple[Samples, Floats]:
    """The samples, and their held-out estimates."""
    rows = msgspec.json.decode(path.read_bytes(), type=_Rows)
    names = record.envelope.names
    task = task_named(record.task, record.envelope.categories)
    columns = {column.name: column for column in task.inputs}
    samples = Samples(
        task=task,
        inputs=tuple(columns[name] for name in names),
        features=np.column_stack([np.array(rows.inputs[name], dtype=float) for name in names]),
        measured=np.array(rows.measured_mpa),
        study=np.array(rows.study, dtype=object),
        specimen=np.array(rows.specimen, dtype=object),
        basis=record.data.basis,
        credits=record.data.credits,
        simulated=record.data.simulated,
    )
    if samples.fingerprint() != record.data.fingerprint:
        raise ValueError("its rows do not match their fingerprint")
    return samples, np.array(rows.held_out_mpa)
