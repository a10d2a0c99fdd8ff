"""Readings from the files that instruments export into a folder."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate
from pathlib import Path

from pulsecrete.commands.voice import VOICE
from pulsecrete.errors import InputError
from pulsecrete.survey.forms import Form
from pulsecrete.survey.reading import ReadSheet
from pulsecrete.tables.reader import ReadOptions, open_table
from pulsecrete_devices.record.readings import ANY_PROJECT
from pulsecrete_devices.station.intake import NewReading, new_readings

_TEXT = {".csv", ".tsv", ".txt"}
_WORKBOOKS = {".xlsx", ".xls", ".ods"}
SETTLED_S = 1.0
OPEN_LINE_S = 5.0  # a last line with no line ending may still be being written
_TELLING_ROWS = 3  # two surveys may well start with one equal row, but hardly with this many


class Watcher:
    """Finds the files that have stopped changing. It never alters one."""

    def __init__(self, folder: Path, options: ReadOptions, say: Callable[[str], None]) -> None:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}.")
        self._folder, self._options, self._say = folder, options, say
        self._seen: dict[Path, tuple[tuple[int, int], float]] = {}  # its state, and since when
        self._read_after: dict[Path, float] = {}
        self._lost = False

    def poll(self, form: Form, now: float | None = None) -> Iterator[tuple[Path, list[NewReading]]]:
        """The shots of each file that is ready and has not been read in its present state."""
        now = time.monotonic() if now is None else now
        for path in self._listed():
            if path.suffix.lower() not in _TEXT | _WORKBOOKS or path.name.startswith((".", "~")):
                continue
            try:
                state = _state(path)
                if path not in self._seen or self._seen[path][0] != state:
                    self._seen[path], self._read_after[path] = (state, now), SETTLED_S
                quiet = now - self._seen[path][1]
                if path in self._read_after and quiet >= self._read_after[path] and state[0]:
                    shots = self._read(path, form, quiet)
                    if _state(path) == state:
                        yield path, shots
            except InputError as error:
                self._say(f"Not read: {error.words(VOICE)}")
            except OSError as error:
                self._say(f"Not read: {error}")

    def _listed(self) -> list[Path]:
        """The folder may be on a stick or a share that comes and goes."""
        try:
            paths, self._lost = sorted(self._folder.iterdir()), False
        except OSError as error:
            if not self._lost:
                self._say(f"Waiting for the folder: {error}")
            paths, self._lost = [], True
        return paths

    def _read(self, path: Path, form: Form, quiet: float) -> list[NewReading]:
        # An instrument's program may hold the file locked, so a failure here is tried again.
        self._read_after[path] = quiet + OPEN_LINE_S
        is_open = path.suffix.lower() in _TEXT and not path.read_bytes().rstrip(b"\0").endswith(
            (b"\n", b"\r")
        )
        del self._read_after[path]
        if is_open and quiet < OPEN_LINE_S:
            self._read_after[path] = OPEN_LINE_S
        shots = new_readings(ReadSheet.of(open_table(path, form.columns, self._options), form))
        whole = shots[: -1 if path in self._read_after else None]
        return _keyed(whole, path.name, self._options.constants)


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _keyed(shots: list[NewReading], file_name: str, constants: Collection[str]) -> list[NewReading]:
    """A row is known by the rows up to it, which survives copying and renaming the file, and by
    its file and content, which survives edits to other rows. Equal rows stay separate shots.
    """
    contents = [
        repr(sorted(cell for cell in shot.cells.items() if cell[0] not in constants))
        for shot in shots
    ]
    starts = list(accumulate(contents, lambda start, row: _digest(start + row), initial=""))[1:]
    repeats, keyed = Counter[str](), []
    for row, (shot, content) in enumerate(zip(shots, contents, strict=True)):
        repeats[content] += 1
        own = _digest(f"{file_name} {repeats[content]} {content}")
        # A first row is known by the next ones too, or by the whole of a shorter file.
        *shorter, start = (
            f"{ANY_PROJECT}{start} {row}" for start in starts[row : max(row + 1, _TELLING_ROWS)]
        )
        keyed.append(shot._replace(keys=(start, own), earlier_keys=tuple(shorter)))
    return keyed


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
