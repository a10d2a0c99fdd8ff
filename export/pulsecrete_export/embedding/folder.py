"""Write a model's folder for firmware and phones, once all that is in it is verified."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pulsecrete import Model
from pulsecrete.core.api import SIMULATED_MODEL, CheckFailedError, InputError, Note, replacing
from pulsecrete_export.embedding import notes
from pulsecrete_export.embedding.judging import ANSWERS, DEVICE_TOLERANCE_MPA, device_verdict
from pulsecrete_export.embedding.native import NativeModel, find_compiler
from pulsecrete_export.embedding.portable import EMBEDDED_KEY, portable_model
from pulsecrete_export.embedding.results import vectors_text
from pulsecrete_export.embedding.source import CSource, Precision, c_source
from pulsecrete_export.embedding.trial import DeviceTrial
from pulsecrete_export.verification.verdict import Comparison, Verification

DEFAULT_PREFIX = "pulsecrete"
_PORTABLE, _VECTORS, _CMAKE = "model.onnx", "vectors.csv", "CMakeLists.txt"
# What tells a file that an earlier call wrote from a user's own of the same name.
_SIGNATURES = {_PORTABLE: EMBEDDED_KEY, _VECTORS: ",".join(ANSWERS)}
_SIGNATURE_OF_SOURCES = "Written by Pulsecrete"
_SINGLE_TOLERANCE_MPA = 0.004  # which leaves room for rows that were not tried
_USUAL_FLASH_BYTES = 2_000_000


@dataclass(frozen=True)
class Embedded:
    """What was written and checked. The size leaves out code, which depends on the compiler."""

    files: list[str]
    table_bytes: int
    verdict: Verification
    notes: list[Note]


def embed(
    model: Model,
    folder: str | os.PathLike[str],
    prefix: str = DEFAULT_PREFIX,
    precision: Precision | None = None,
) -> Embedded:
    """Write the C, its header, CMakeLists.txt, vectors.csv and model.onnx, or raise and write none.

    The C is verified only where there is a compiler, and the notes say whether it was.
    """
    folder = Path(folder)
    _check_destination(folder, prefix)
    trial = DeviceTrial(model)
    source, of_c, found = _checked_c(model, prefix, precision, trial)
    contents = {
        f"{prefix}.c": source.code.encode(),
        f"{prefix}.h": source.header.encode(),
        _CMAKE: source.cmake.encode(),
        _VECTORS: vectors_text(model).encode(),
        _PORTABLE: portable_model(model.file),
    }
    if _is_users_own(folder / _CMAKE):
        del contents[_CMAKE]
        found.append(notes.OWN_CMAKE_KEPT(str(folder / _CMAKE), f"{prefix}.c"))
    comparisons = [*of_c, *trial.of_portable(contents[_PORTABLE])]
    verdict = device_verdict(comparisons, DEVICE_TOLERANCE_MPA)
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
    return Embedded(list(contents), source.table_bytes, verdict, found)


def _check_destination(folder: Path, prefix: str) -> None:
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise InputError(f"Cannot write into {path}: it is not a folder.")
    for name in (f"{prefix}.c", f"{prefix}.h", _VECTORS, _PORTABLE):
        if _is_users_own(folder / name):
            raise InputError(notes.WOULD_REPLACE_FILE(str(folder / name)))


def _is_users_own(path: Path) -> bool:
    signature = _SIGNATURES.get(path.name, _SIGNATURE_OF_SOURCES)
    return path.is_file() and signature.encode() not in path.read_bytes()


def _checked_c(
    model: Model, prefix: str, precision: Precision | None, trial: DeviceTrial
) -> tuple[CSource, list[Comparison], list[Note]]:
    """Unless it is chosen, single precision is for a model that is seen to keep its accuracy."""
    compiler = find_compiler()
    if compiler is None:
        found: list[Note] = [notes.NO_COMPILER(), *([] if precision else [notes.DOUBLE_UNTRIED()])]
        return c_source(model, prefix, precision or "double"), [], found

    def tried(chosen: Precision) -> tuple[CSource, list[Comparison]]:
        source = c_source(model, prefix, chosen)
        with TemporaryDirectory() as scratch:
            Path(scratch, f"{prefix}.h").write_bytes(source.header.encode())
            Path(scratch, f"{prefix}.c").write_bytes(source.code.encode())
            native = NativeModel(Path(scratch, f"{prefix}.c"), len(model.input_names), compiler)
        return source, trial.of_c(native)

    source, of_c = tried(precision or "single")
    found = []
    if not precision and not device_verdict(of_c, _SINGLE_TOLERANCE_MPA).passed:
        (source, of_c), found = tried("double"), [notes.DOUBLE_NEEDED()]
    compiled = notes.Compiled(compiler, of_c[0].rows, max(each.difference for each in of_c))
    return source, of_c, [compiled, *found]
