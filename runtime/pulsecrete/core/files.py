"""Write a file or a folder whole or not at all, so that it outlasts a power cut."""

import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pulsecrete.core.errors import InputError

_DATABASE_START = b"SQLite format 3\0"
_MODEL_START = b"\x08"  # the tag of an ONNX file's version, which starts no table or text
_SYSTEM_FILES = (".DS_Store", "desktop.ini", "Thumbs.db")  # Finder and Explorer leave these
_RENAME_TIMEOUT_S = 1.0


@contextmanager
def writing(path: Path, draft: Path | None = None) -> Iterator[None]:
    """Name `path` in any failure to write it, such as a full disk, and never name its draft."""
    try:
        yield
    except BrokenPipeError:  # of standard output, which ends a command in silence
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    except InputError as error:
        if draft and str(draft) in str(error):
            raise InputError(str(error).replace(str(draft), str(path))) from error
        raise


@contextmanager
def replacing(path: Path, is_model: bool = False) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block succeeds.

    A file that is replaced keeps its permissions.
    """
    _refuse_unwritable(path, is_model)
    draft = _temporary_name(path, "part")
    with writing(path, draft):
        try:
            earlier = path.stat() if path.exists() else None
            if earlier:
                draft.touch(mode=0o600)
            yield draft
            _sync_file(draft)
            if earlier:
                _keep_permissions(draft, earlier)
            _rename(draft, path, shown=path)
            _sync_folder(path.parent)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """The same for a folder. The caller has checked that whatever it holds may go."""
    import shutil  # slow to import, and few commands write a folder

    folder = folder.resolve()
    draft, replaced = _temporary_name(folder, "part"), _temporary_name(folder, "old")
    earlier = folder.stat() if folder.exists() else None
    shutil.rmtree(draft, ignore_errors=True)  # a killed process may have had this one's id
    try:
        with writing(folder, draft):
            draft.mkdir(0o700 if earlier and sys.platform != "win32" else 0o777, parents=True)
            yield draft
            for parent, _, names in os.walk(draft):
                for name in names:
                    _sync_file(Path(parent, name))
                _sync_folder(Path(parent))
            if earlier:
                _keep_permissions(draft, earlier)
                _rename(folder, replaced, shown=folder)
            _rename(draft, folder, shown=folder)
            _sync_folder(folder.parent)
    finally:
        if replaced.exists() and not folder.exists():
            replaced.rename(folder)
        for leftover in (draft, replaced):
            shutil.rmtree(leftover, ignore_errors=True)


def names_in(folder: Path) -> set[str]:
    """What a folder holds, without the hidden files that file managers add."""
    names = (path.name for path in folder.iterdir())
    return {name for name in names if name not in _SYSTEM_FILES and not name.startswith("._")}


def _temporary_name(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.{ending}")


def _rename(source: Path, target: Path, shown: Path) -> None:
    """Windows renames nothing that is open, and its virus scanner opens each new file briefly."""
    deadline = time.monotonic() + _RENAME_TIMEOUT_S
    while True:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if time.monotonic() > deadline:
                raise _in_use(shown) from error
            time.sleep(0.05)


def _in_use(path: Path) -> InputError:
    return InputError(
        f"Cannot replace {path}: another program has it open, or you may not change it. "
        "Close it there, or choose another name."
    )


def _sync_file(path: Path) -> None:
    with path.open("rb+") as file:  # Windows syncs only what is open for writing
        _sync(file.fileno())


def _sync_folder(folder: Path) -> None:
    """A new name is on disk only once its folder is."""
    with suppress(OSError):  # Windows cannot open a folder, and some shares cannot sync one
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync stops at the drive's own cache
        import fcntl

        with suppress(OSError):  # not every file system offers it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _keep_permissions(path: Path, earlier: os.stat_result) -> None:
    """Give a file or folder the group and the mode of the one that it replaces."""
    if sys.platform == "win32":  # which has neither
        return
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
    try:
        with path.open("rb") as file:
            return file.read(len(start)) == start
    except PermissionError as error:
        raise _in_use(path) from error
