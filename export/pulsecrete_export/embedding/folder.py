"""Write a model's folder for firmware and phones, once all that is in it is verified."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pulsecrete import Model
from pulsecrete.core.api import (
    SIMULATED_MODEL,
    CheckFailedError,
    InputError,
    Note,
    find_stamp,
    replacing,
)
from pulsecrete_export.embedding import notes
from pulsecrete_export.embedding.judging import DEVICE_TOLERANCE_MPA, device_verdict
from pulsecrete_export.embedding.native import NativeModel, find_compiler
from pulsecrete_export.embedding.portable import portable_model
from pulsecrete_export.embedding.results import vectors_text
from pulsecrete_export.embedding.source import c_source
from pulsecrete_export.embedding.trial import CompiledCheck
from pulsecrete_export.verification.verdict import Verification

DEFAULT_PREFIX = "pulsecrete"
_PORTABLE = "model.onnx"
_USUAL_FLASH_BYTES = 2_000_000


@dataclass(frozen=True)
class Embedded:
    """What was written and checked. The sizes leave out code, which depends on the compiler."""

    files: list[str]
    table_bytes: int
    array_bytes: int
    verdict: Verification
    notes: list[Note]


def embed(model: Model, folder: str | os.PathLike[str], prefix: str = DEFAULT_PREFIX) -> Embedded:
    """Write the C, its header, vectors.csv and model.onnx, or raise and write nothing.

    The C is verified only where there is a compiler, and the notes say whether it was.
    """
    folder = Path(folder)
    _check_destination(folder)
    source = c_source(model, prefix)
    contents = {
        f"{prefix}.c": source.code.encode(),
        f"{prefix}.h": source.header.encode(),
        "vectors.csv": vectors_text(model).encode(),
        _PORTABLE: portable_model(model.file),
    }
    verdict, found = _verified(model, contents, prefix)
    if not verdict.passed:
        raise CheckFailedError(f"Nothing was written. {verdict.describe()}")
    if source.table_bytes > _USUAL_FLASH_BYTES:
        found.append(notes.LARGE_TABLES(source.table_bytes / 1e6))
    if model.metadata.data.simulated:
        found.append(SIMULATED_MODEL())

    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as drafts:
        for name, content in contents.items():
            draft = replacing(folder / name, is_model=name == _PORTABLE)
            drafts.enter_context(draft).write_bytes(content)
    return Embedded(list(contents), source.table_bytes, source.array_bytes, verdict, found)


def _check_destination(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"Cannot write into {folder}: it is not a folder.")
    if (folder / _PORTABLE).is_file() and find_stamp((folder / _PORTABLE).read_bytes()):
        raise InputError(notes.WOULD_REPLACE_MODEL(str(folder / _PORTABLE)))


def _verified(
    model: Model, contents: dict[str, bytes], prefix: str
) -> tuple[Verification, list[Note]]:
    trial = CompiledCheck(model)
    comparisons = trial.of_portable(contents[_PORTABLE])
    compiler = find_compiler()
    if compiler is None:
        return device_verdict(comparisons, DEVICE_TOLERANCE_MPA), [notes.NO_COMPILER()]
    with TemporaryDirectory() as scratch:
        for name in (f"{prefix}.c", f"{prefix}.h"):
            Path(scratch, name).write_bytes(contents[name])
        native = NativeModel(Path(scratch, f"{prefix}.c"), len(model.input_names), compiler)
    of_c = trial.of_c(native)
    compiled = notes.Compiled(compiler, of_c[0].rows, max(each.difference for each in of_c))
    return device_verdict([*of_c, *comparisons], DEVICE_TOLERANCE_MPA), [compiled]
