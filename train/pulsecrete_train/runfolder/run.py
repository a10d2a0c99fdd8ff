"""A run: the fitted original, its training rows, and what is known of it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from sklearn.base import BaseEstimator

import pulsecrete_train.recipes  # noqa: F401 - registers the classes that a run may hold
from pulsecrete.core.api import Floats, InputError, names_in, refuse_newer, replacing_folder
from pulsecrete.sheets.api import read_columns
from pulsecrete_train.data.notes import EARLIER_RUN
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.runfolder.originals import load_estimator, save_estimator
from pulsecrete_train.runfolder.record import FORMAT_VERSION, RunRecord, read_rows, write_rows

_RECORD = "run.json"
_ROWS = "rows.json"
_ORIGINALS = "originals"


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
        required = [entry.empty == "required" for entry in self.record.envelope.inputs]
        unusable: Any = np.isinf(features).any(axis=1) | np.isnan(features[:, required]).any(axis=1)
        unusable |= self.record.envelope.lacks_required_any(features)
        unusable[list(readings.problems())] = True
        strength = np.full(len(features), np.nan)
        if not unusable.all():
            filled = self.record.envelope.fill_none(features[~unusable])
            strength[~unusable] = self.estimator.predict(filled)
        return strength

    def save(self, folder: str | os.PathLike[str], replace: bool = False) -> None:
        """Write the run whole or not at all. Only an earlier run is ever replaced."""
        folder = Path(folder).resolve()
        check_destination(folder, replace)
        with replacing_folder(folder) as draft:
            save_estimator(self.estimator, draft / _ORIGINALS)
            write_rows(self.samples, self.held_out, draft / _ROWS)
            (draft / _RECORD).write_bytes(msgspec.json.format(msgspec.json.encode(self.record)))


def check_destination(folder: Path, replace: bool) -> None:
    """Stop unless the folder is new, empty, or an earlier run that is to be replaced."""
    if not folder.exists() or (folder.is_dir() and not names_in(folder)):
        return
    if not folder.is_dir() or names_in(folder) != {_RECORD, _ROWS, _ORIGINALS}:
        raise InputError(f"{folder} holds other files than a run's. Choose a new folder.")
    if not replace:
        raise InputError(EARLIER_RUN(str(folder)))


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
    stored_version = stored["format_version"]
    refuse_newer(f"The run {folder}", stored_version, FORMAT_VERSION, InputError)
    # An older run is migrated as it is read, and would be saved in today's format.
    record = msgspec.convert(stored | {"format_version": FORMAT_VERSION}, RunRecord)
    samples, held_out = read_rows(folder / _ROWS, record)
    estimator = load_estimator(folder / _ORIGINALS, samples.task, stored_version)
    return Run(record, estimator, samples, held_out)
