"""Write a file whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pulsecrete.errors import InputError

_DATABASE_START = b"SQLite format 3\0"
_MODEL_START = b"\x08"  # the tag of an ONNX file's version, which starts no table or text


@contextmanager
def replacing(path: Path, is_model: bool = False) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block succeeds.

    A file that is replaced keeps its permissions.
    """
    _refuse_unwritable(path, is_model)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        earlier = path.stat() if path.exists() else None
        if earlier:
            draft.touch(mode=0o600)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if earlier:
            keep_permissions(draft, earlier)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep_permissions(path: Path, earlier: os.stat_result) -> None:
    """Give a file or folder the group and the mode of the one that it replaces."""
    if hasattr(os, "chown"):
        with suppress(OSError):  # only root may name another owner, or a group that is not its own
            os.chown(path, -1, earlier.st_gid)
            os.chown(path, earlier.st_uid, -1)
    with suppress(OSError):  # a memory stick has no modes
        path.chmod(stat.S_IMODE(earlier.st_mode))


def refuse_overwriting(output: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Stop, before any work, if the output cannot be written or would replace an input."""
    if output is None:
        return
    if output.exists() and any(_is_same_file(output, source) for source in inputs if source):
        raise InputError(f"{output} is also an input. Choose another name for the output.")
    _refuse_unwritable(output)


def _is_same_file(output: Path, source: str | Path) -> bool:
    if source == "-":
        return os.path.samestat(output.stat(), os.fstat(0))
    return Path(source).exists() and output.samefile(source)


def _refuse_unwritable(path: Path, is_model: bool = False) -> None:
    """Nothing replaces a record, and only a model replaces a model."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    database = Path(str(path).removesuffix("-wal").removesuffix("-shm"))
    if _starts_with(database, _DATABASE_START):
        raise InputError(f"{path} holds a record. Choose another name for the output.")
    if not is_model and _starts_with(path, _MODEL_START):
        raise InputError(f"{path} holds a model. Choose another name for the output.")


def _starts_with(path: Path, start: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start
