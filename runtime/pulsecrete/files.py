"""Write a file whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pulsecrete.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block succeeds."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_overwriting(output: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Stop if the output would replace one of the inputs."""
    if output is None or not output.exists():
        return
    for source in inputs:
        if source and Path(source).exists() and output.samefile(source):
            raise InputError(f"{output} is also an input. Choose another name for the output.")
