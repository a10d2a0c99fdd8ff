"""Readings from the files that instruments export into a folder."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pulsecrete.commands.api import VOICE
from pulsecrete.core.api import InputError
from pulsecrete.sheets.api import Form, ReadOptions, ReadSheet, Recall, open_table
from pulsecrete_devices.station.intake import names_elements, new_readings
from pulsecrete_devices.station.watching import FolderFile

_TEXT = {".csv", ".tsv", ".txt"}
_WORKBOOKS = {".xlsx", ".xls", ".ods"}
SETTLED_S = 1.0
OPEN_LINE_S = 5.0  # a last line with no line ending may still be being written


class _Stamp(NamedTuple):
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: Path) -> "_Stamp":
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns)


@dataclass
class _FileState:
    """A file between two changes."""

    stamp: _Stamp
    first_seen: float
    read_after_s: float = SETTLED_S
    is_read: bool = False


class Watcher:
    """Finds the files that have stopped changing. It never alters one."""

    def __init__(self, folder: Path, options: ReadOptions, say: Callable[[str], None]) -> None:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}.")
        self._folder, self._options, self._say = folder, options, say
        self._states: dict[Path, _FileState] = {}
        self._accounts: dict[Path, list[str]] = {}
        self._is_lost = False

    def poll(
        self, form: Form, now: float | None = None, recall: Recall | None = None
    ) -> Iterator[FolderFile]:
        """Each file that is ready and has not been read in its present state."""
        now = time.monotonic() if now is None else now
        options = self._options._replace(recall=recall)
        for path in self._listed():
            if path.suffix.lower() not in _TEXT | _WORKBOOKS or path.name.startswith((".", "~")):
                continue
            try:
                state = self._state_of(path, now)
                if self._is_ready(path, state, quiet_s=now - state.first_seen):
                    state.is_read = True
                    file = self._read(path, form, options, state.stamp)
                    if _Stamp.of(path) == state.stamp:
                        yield file
            except InputError as error:
                self._say(f"Not read: {error.words(VOICE)}")
            except OSError as error:
                self._say(f"Not read: {error}")

    def _listed(self) -> list[Path]:
        """The folder may be on a stick or a share that comes and goes."""
        try:
            paths = sorted(self._folder.iterdir())
        except OSError as error:
            if not self._is_lost:
                self._say(f"Waiting for the folder: {error}")
            self._is_lost = True
            return []
        self._is_lost = False
        return paths

    def _state_of(self, path: Path, now: float) -> _FileState:
        stamp = _Stamp.of(path)
        if path not in self._states or self._states[path].stamp != stamp:
            self._states[path] = _FileState(stamp, now)
        return self._states[path]

    def _is_ready(self, path: Path, state: _FileState, quiet_s: float) -> bool:
        if state.is_read or not state.stamp.size or quiet_s < state.read_after_s:
            return False
        # On Windows, an instrument's program or Excel may hold the file locked. Opening it then
        # fails, and is tried again later.
        state.read_after_s = quiet_s + OPEN_LINE_S
        path.open("rb").close()
        if _ends_in_mid_line(path) and quiet_s < OPEN_LINE_S:
            state.read_after_s = OPEN_LINE_S
            return False
        return True

    def _read(self, path: Path, form: Form, options: ReadOptions, stamp: _Stamp) -> FolderFile:
        read = ReadSheet.of(open_table(path, form.columns, options), form._replace(is_strict=False))
        self._give_account(path, list(read.account(VOICE)))
        on_last_line = int((read.sheet.rows == len(read.block.lines) - 1).sum())
        return FolderFile(
            path.resolve(),
            stamp.modified_ns,
            read.table.options.constants,
            new_readings(read),
            open_shots=on_last_line if _ends_in_mid_line(path) else 0,
            names_elements=names_elements(read),
        )

    def _give_account(self, path: Path, sentences: list[str]) -> None:
        """Say how a file was read, but not again each time that it grows."""
        for sentence in sentences:
            if sentence not in self._accounts.get(path, ()):
                self._say(sentence)
        self._accounts[path] = sentences


def _ends_in_mid_line(path: Path) -> bool:
    if path.suffix.lower() not in _TEXT:
        return False
    return not path.read_bytes().rstrip(b"\0 \t").endswith((b"\n", b"\r"))
