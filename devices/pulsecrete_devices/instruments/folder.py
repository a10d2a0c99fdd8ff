"""Readings from the files that instruments export into a folder."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from pulsecrete.commands.voice import VOICE
from pulsecrete.errors import InputError
from pulsecrete.survey.forms import Form
from pulsecrete.survey.reading import ReadSheet
from pulsecrete.tables.reader import ReadOptions, open_table
from pulsecrete_devices.station.intake import new_readings
from pulsecrete_devices.station.numbering import names_elements
from pulsecrete_devices.station.watching import ExportedFile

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
        self._accounts: dict[Path, list[str]] = {}
        self._lost = False

    def poll(self, form: Form, now: float | None = None) -> Iterator[ExportedFile]:
        """Each file that is ready and has not been read in its present state."""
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
                    file = self._read_if_ready(path, form, quiet)
                    if file and _state(path) == state:
                        yield file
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

    def _read_if_ready(self, path: Path, form: Form, quiet: float) -> ExportedFile | None:
        # An instrument's program may hold the file locked, so a failure here is tried again.
        self._read_after[path] = quiet + OPEN_LINE_S
        is_open = _ends_in_mid_line(path)
        if is_open and quiet < OPEN_LINE_S:
            self._read_after[path] = OPEN_LINE_S
            return None
        del self._read_after[path]
        read = ReadSheet.of(open_table(path, form.columns, self._options), form)
        self._give_account(path, list(read.account(VOICE)))
        on_last_line = int((read.sheet.rows == len(read.block.lines) - 1).sum())
        return ExportedFile(
            path.resolve(),
            _state(path)[1],
            self._options.constants,
            new_readings(read),
            open_shots=on_last_line if is_open else 0,
            names_elements=names_elements(read),
        )

    def _give_account(self, path: Path, sentences: list[str]) -> None:
        """Say how a file was read, but not again each time that it grows."""
        for sentence in sentences:
            if sentence not in self._accounts.get(path, ()):
                self._say(sentence)
        self._accounts[path] = sentences


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _ends_in_mid_line(path: Path) -> bool:
    if path.suffix.lower() not in _TEXT:
        return False
    return not path.read_bytes().rstrip(b"\0 \t").endswith((b"\n", b"\r"))
