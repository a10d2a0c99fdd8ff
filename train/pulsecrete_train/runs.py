"""A run: the fitted original, its training rows, and what is known of it. See docs/training.md."""

import os
import platform
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np
from sklearn.base import BaseEstimator

from pulsecrete.arrays import Floats
from pulsecrete.errors import InputError
from pulsecrete.modelfile.envelope import Envelope
from pulsecrete.modelfile.metadata import Bounds, HeldOutError, Provenance, SitePrior
from pulsecrete.tables.memory import read_columns
from pulsecrete.tasks import TASKS, custom_task
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.originals import load_estimator, save_estimator
from pulsecrete_train.recipes import Recipe

FORMAT_VERSION = 1
_RECORD, _ROWS, _ORIGINALS = "run.json", "rows.json", "originals"
_LIBRARIES = ("pulsecrete", "numpy", "scikit-learn", "xgboost", "lightgbm", "keras", "tensorflow")


class RunRecord(msgspec.Struct, frozen=True):
    """The content of run.json."""

    format_version: int
    task: str
    recipe: str
    settings: dict[str, Any]
    seed: int
    envelope: Envelope
    error: HeldOutError
    bounds: Bounds
    site_prior: SitePrior
    data: Provenance
    versions: dict[str, str]


class _Rows(msgspec.Struct):
    """The content of rows.json, by column. None is an empty cell."""

    inputs: dict[str, list[float | None]]
    measured_mpa: list[float]
    held_out_mpa: list[float]
    study: list[str]
    specimen: list[str]


@dataclass(frozen=True)
class Run:
    """A fitted recipe. `held_out` is each training row's estimate by a fit that did not see it."""

    record: RunRecord
    estimator: BaseEstimator
    samples: Samples
    held_out: Floats

    def predict(self, columns: Any) -> Floats:
        """MPa from the original libraries, with no range check. An unreadable row gives NaN."""
        readings = read_columns(columns, self.samples.task)
        features = readings.features(self.samples.names)
        required = [column.empty == "required" for column in self.samples.inputs]
        usable: Any = ~(
            np.isinf(features).any(axis=1) | np.isnan(features[:, required]).any(axis=1)
        )
        usable[list(readings.problems())] = False
        strength = np.full(len(features), np.nan)
        if usable.any():
            strength[usable] = self.estimator.predict(
                self.record.envelope.fill_none(features[usable])
            )
        return strength

    def save(self, folder: str | os.PathLike[str], replace: bool = False) -> None:
        """Write the run whole or not at all. Only an earlier run is ever replaced."""
        folder = Path(folder).resolve()
        check_destination(folder, replace)
        folder.parent.mkdir(parents=True, exist_ok=True)
        samples = self.samples
        rows = _Rows(
            dict(zip(samples.names, samples.features.T.tolist(), strict=True)),
            *(
                c.tolist()
                for c in (samples.measured, self.held_out, samples.study, samples.specimen)
            ),
        )
        with TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
            draft = Path(scratch) / "run"
            draft.mkdir()
            save_estimator(self.estimator, draft / _ORIGINALS)
            (draft / _ROWS).write_bytes(msgspec.json.encode(rows))
            (draft / _RECORD).write_bytes(msgspec.json.format(msgspec.json.encode(self.record)))
            if folder.exists():
                folder.rename(Path(scratch) / "replaced")
            draft.rename(folder)


def check_destination(folder: Path, replace: bool) -> None:
    """Stop unless the folder is new, empty, or an earlier run that is to be replaced."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not folder.is_dir() or {p.name for p in folder.iterdir()} != {_RECORD, _ROWS, _ORIGINALS}:
        raise InputError(f"{folder} holds other files than a run's. Choose a new folder.")
    if not replace:
        raise InputError(f"{folder} already holds a run. Choose a new folder, or give --replace.")


def describe_run(
    recipe: Recipe,
    samples: Samples,
    envelope: Envelope,
    error: HeldOutError,
    bounds: Bounds,
    site_prior: SitePrior,
) -> RunRecord:
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    return RunRecord(
        FORMAT_VERSION, samples.task.name, recipe.name, recipe.settings, recipe.seed,
        envelope, error, bounds, site_prior, samples.provenance(), versions,
    )  # fmt: skip


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Open a run, anyone's, without running code from it. Raises InputError."""
    folder = Path(folder)
    if not (folder / _RECORD).is_file():
        raise InputError(
            f"{folder} is not a run: it has no {_RECORD}. `pulsecrete train` makes one."
        )
    try:
        return _read_run(folder)
    except InputError:
        raise
    except Exception as error:  # five libraries read these files, each with errors of its own
        raise InputError(f"The run {folder} is damaged: {error}") from error


def _read_run(folder: Path) -> Run:
    stored = msgspec.json.decode((folder / _RECORD).read_bytes())
    if stored["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"The run {folder} has format version {stored['format_version']}, and this Pulsecrete "
            f"reads up to {FORMAT_VERSION}. Upgrade Pulsecrete."
        )
    record = msgspec.convert(stored, RunRecord)
    rows = msgspec.json.decode((folder / _ROWS).read_bytes(), type=_Rows)
    names = record.envelope.names
    task = TASKS.get(record.task) or custom_task(names)
    samples = Samples(
        task,
        tuple(column for column in task.inputs if column.name in names),
        np.array([rows.inputs[name] for name in names], dtype=float).T.copy(),
        np.array(rows.measured_mpa),
        np.array(rows.study, dtype=object),
        np.array(rows.specimen, dtype=object),
        record.data.basis,
        record.data.credits,
        record.data.simulated,
    )
    if samples.fingerprint() != record.data.fingerprint:
        raise ValueError("its rows do not match their fingerprint")
    return Run(record, load_estimator(folder / _ORIGINALS), samples, np.array(rows.held_out_mpa))
