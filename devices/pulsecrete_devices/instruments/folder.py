"""Readings from the files that instruments export into a folder."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from pulsecrete.errors import InputError
from pulsecrete.tables.reader import ReadOptions, open_table
from pulsecrete.tasks import Task
from pulsecrete_devices.intake import PLACE_COLUMNS, Shot, read_shots

_TEXT = {".csv", ".tsv", ".txt"}
_WORKBOOKS = {".xlsx", ".xls", ".ods"}
SETTLED_S = 1.0
OPEN_LINE_S = 5.0  # a last line with no line ending may still be being written


class Watcher:
    """Finds the files that have stopped changing. It never alters one."""

    def __init__(self, folder: Path, options: ReadOptions, say: Callable[[str], None]) -> None:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}.")
        self._folder, self._options, self._say = folder, options, say
        self._seen: dict[Path, tuple[tuple[int, int], float]] = {}  # its state, and since when
        self._read_after: dict[Path, float] = {}

    def poll(self, task: Task, now: float | None = None) -> Iterator[tuple[Path, list[Shot]]]:
        """The shots of each file that is ready and has not been read in its present state."""
        now = time.monotonic() if now is None else now
        for path in sorted(self._folder.iterdir()):
            if path.suffix.lower() not in _TEXT | _WORKBOOKS or path.name.startswith((".", "~")):
                continue
            try:
                state = _state(path)
                if path not in self._seen or self._seen[path][0] != state:
                    self._seen[path], self._read_after[path] = (state, now), SETTLED_S
                quiet = now - self._seen[path][1]
                if path in self._read_after and quiet >= self._read_after[path] and state[0]:
                    shots = self._read(path, task, quiet)
                    if _state(path) == state:
                        yield path, shots
            except (InputError, OSError) as error:
                self._say(f"Not read: {error}")

    def _read(self, path: Path, task: Task, quiet: float) -> list[Shot]:
        # An instrument's program may hold the file locked, so a failure here is tried again.
        self._read_after[path] = quiet + OPEN_LINE_S
        is_open = path.suffix.lower() in _TEXT and not path.read_bytes().rstrip(b"\0").endswith(
            (b"\n", b"\r")
        )
        del self._read_after[path]
        if is_open and quiet < OPEN_LINE_S:
            self._read_after[path] = OPEN_LINE_S
        shots = read_shots(open_table(path, task.columns + PLACE_COLUMNS, self._options), task)
        return _keyed(shots, path.name)[: -1 if path in self._read_after else None]


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _keyed(shots: list[Shot], file_name: str) -> list[Shot]:
    """A row is known by the rows before it, which survives copying and renaming the file, and by
    its file and content, which survives edits to other rows. Equal rows stay separate shots.
    """
    chain, repeats, keyed = hashlib.sha256(), Counter[str](), []
    for shot in shots:
        content = repr(sorted(shot.cells.items()))
        chain.update(content.encode())
        repeats[content] += 1
        own = hashlib.sha256(f"{file_name} {repeats[content]} {content}".encode())
        keyed.append(shot._replace(keys=(chain.hexdigest()[:32], own.hexdigest()[:32])))
    return keyed
