"""Take room on the disk for the record's file, ahead of the checkpoint that fills it."""

import os
import threading
import weakref
from collections import Counter, defaultdict
from io import FileIO
from pathlib import Path

_BYTES_AT_ONCE = 1 << 20

# On POSIX, closing any descriptor of a file drops all of the process's locks on it, SQLite's too.
# So a file stays open until the last connection to it has closed.
_open_files: dict[Path, list[FileIO]] = defaultdict(list)
_connections: Counter[Path] = Counter()
_lock = threading.RLock()  # the garbage collector may close one at any moment


class Allocator:
    """Make one before a connection opens, and close it after the connection."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: FileIO | None = None
        with _lock:
            _connections[path] += 1
        self.close = weakref.finalize(self, _release, path)

    def grow_to(self, size: int) -> None:
        """Call it with the write lock. SQLite ignores what follows a database's last page."""
        if self._file is None:
            self._file = FileIO(self._path, "r+")
            with _lock:
                _open_files[self._path].append(self._file)
        end = before = self._file.seek(0, os.SEEK_END)
        try:
            while end < size:  # `truncate` would leave a hole, which takes no room
                end += self._file.write(bytes(min(size - end, _BYTES_AT_ONCE)))
        except OSError:
            self._file.truncate(before)
            raise


def _release(path: Path) -> None:
    with _lock:
        _connections[path] -= 1
        if not _connections[path]:
            del _connections[path]
            for file in _open_files.pop(path, []):
                file.close()
