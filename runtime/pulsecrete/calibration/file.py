"""SITE.json, for a site or a plant. docs/calibration.md describes each field."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from pulsecrete.calibration.notes import ANOTHER_MODEL, NOT_CALIBRATION, REFITTED
from pulsecrete.calibration.seal import Label
from pulsecrete.core import sizes
from pulsecrete.core.columns import Interval
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import replacing
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.modelfile.shipped import RELEASED, succeeds
from pulsecrete.core.notes import Note
from pulsecrete.core.versions import refuse_newer

FORMAT_VERSION = 3


class CoreCheck(Struct, frozen=True):
    """A core on the calibration's basis, beside its estimate from the other cores."""

    location: str
    factor: float
    strength_mpa: float
    left_out_estimate_mpa: float
    outlier: bool
    element: str


class Origin(Struct, frozen=True):
    """What a file belongs to. Only its results and label are read too, and all else is refitted."""

    format_version: int
    model_checksum: str
    task: str


class CalibrationFile(Origin, frozen=True):
    """What every calibration writes. A site and a plant each add their results."""

    basis: str
    ranges: dict[str, Interval]
    margins: str
    leave_one_out_mae_mpa: float
    leave_one_out_rmse_mpa: float
    notes: tuple[str, ...]
    checks: tuple[CoreCheck, ...]
    label: Label
    device_values: tuple[float, ...]


class OpenedFile(NamedTuple):
    """What to say of an opened file, and its label. Files before version 3 have none."""

    notes: list[Note]
    label: Label | None


def write_calibration(content: CalibrationFile, path: str | os.PathLike[str]) -> None:
    with replacing(Path(path)) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(content)) + b"\n")


@contextmanager
def opening_calibration(
    file: ModelFile, path: str | os.PathLike[str], refit: bool
) -> Iterator[tuple[dict[str, Any], OpenedFile]]:
    """The content of a SITE.json for this model, with its notes and label. Raises InputError."""
    try:
        stored = msgspec.json.decode(sizes.read_file(Path(path), sizes.SITE_BYTES))
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if isinstance(version, int):
            refuse_newer(str(path), version, FORMAT_VERSION, InputError)
        notes = _origin_notes(file, msgspec.convert(stored, Origin), os.fspath(path), refit)
        yield stored, OpenedFile(notes, msgspec.convert(stored.get("label"), Label | None))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(NOT_CALIBRATION(os.fspath(path), str(error))) from error


def _origin_notes(file: ModelFile, origin: Origin, path: str, refit: bool) -> list[Note]:
    if origin.task != file.metadata.task:
        raise InputError(f"{path} is for the task {origin.task}, not {file.metadata.task}.")
    if succeeds(file, origin.model_checksum):
        return [REFITTED(path, RELEASED[origin.model_checksum])]
    if origin.model_checksum != file.metadata.checksum and not refit:
        raise InputError(ANOTHER_MODEL(path))
    return []
