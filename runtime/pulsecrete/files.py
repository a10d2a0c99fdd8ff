"""Write a file whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pulsecrete.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block succeeds.

    A file that is replaced keeps its permissions.
    """
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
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
    """Stop if the output would replace one of the inputs."""
    if output is None or not output.exists():
        return
    for source in inputs:
        if source and Path(source).exists() and output.samefile(source):
            raise InputError(f"{output} is also an input. Choose another name for the output.")
