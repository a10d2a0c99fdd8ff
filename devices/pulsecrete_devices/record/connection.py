"""A connection to the record's file, which changes it a whole transaction at a time.

The record has a write-ahead log, its -wal file, so that no page or export holds up a reading.
A checkpoint copies the log into the record's own file. Two rules keep that safe:

- It runs only under the write lock. SQLite before 3.51.3 can corrupt a database if one connection
  writes as another starts a checkpoint (https://sqlite.org/wal.html#walresetbug).
- It needs no new room on the disk, as each change takes that room before it commits.
"""

import json
import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from pulsecrete.core.api import InputError, Ints, PulsecreteError, replacing
from pulsecrete_devices.record.allocation import Allocator

_IDS_AT_ONCE = 1024
_BUSY_SECONDS = 2  # SQLite's own wait, which Ctrl-C cannot end
_PATIENCE_SECONDS = 900  # outlasts another process that estimates a large region
_LOG_BYTES = 4_096_000  # a longer log is checkpointed, as by SQLite's own default
_DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR")
_DISK_FULL = "the disk is full or failing"
_NOT_STORED = ", so this was not stored. Earlier data is safe"


class RecordError(PulsecreteError):
    """The record cannot be read or written. What it held before is unharmed."""


class Connection:
    """For one thread at a time. Several processes may have the record open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.resolve()
        self._log = Path(f"{self._file}-wal")
        self._allocator = Allocator(self._file)
        with self.explained():
            self._db = _connect(self._file)

    def close(self) -> None:
        self._db.close()
        self._allocator.close()

    def keeps_a_log(self) -> bool:
        return self.value("PRAGMA journal_mode") == "wal"

    def fold_in_log(self) -> None:
        """Move the -wal file's changes into the record's own file, or warn that they are not.

        SQLite does so when the last connection closes, but not if two close at the same moment.
        """
        try:
            if self._log_bytes():
                self._db.execute("BEGIN IMMEDIATE")
                self._checkpoint()
        except sqlite3.DatabaseError as error:
            if not _is_busy(error):  # or else the command that is writing will do it
                logging.getLogger(__name__).warning(
                    "The record %s keeps its latest changes in %s (%s). They are stored. Keep "
                    "the two files together until a command ends without this warning.",
                    self.path,
                    self._log.name,
                    error,
                )

    def _checkpoint(self) -> None:
        """Call it with the write lock and nothing written. It gives the lock up.

        SQLite's own modes that take the lock go on without it when it is busy. And no connection
        can checkpoint inside its own transaction, so a second one does.
        """
        try:
            with closing(_connect(self._file)) as second:
                second.execute("PRAGMA wal_checkpoint(PASSIVE)")
        finally:
            self._db.rollback()

    def _log_bytes(self) -> int:
        with suppress(FileNotFoundError):
            return self._log.stat().st_size
        return 0

    def run(self, query: str, *values: Any) -> sqlite3.Cursor:
        return self._db.execute(query, values)

    def run_each(self, query: str, rows: Iterable[Sequence[Any]]) -> None:
        self._db.executemany(query, rows)

    def value(self, query: str, *values: Any) -> Any:
        """The first row's first value, or None."""
        row = self.run(query, *values).fetchone()
        return row[0] if row else None

    def insert(self, table: str, **values: Any) -> int:
        marks = ", ".join("?" * len(values))
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return self.run(query, *values.values()).lastrowid or 0

    def update(self, table: str, row_id: int, **values: Any) -> None:
        changes = ", ".join(f"{name} = ?" for name in values)
        self.run(f"UPDATE {table} SET {changes} WHERE id = ?", *values.values(), row_id)

    def repoint(self, table: str, column: str, old_id: int, new_id: int) -> None:
        self.run(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", new_id, old_id)

    def delete(self, table: str, row_id: int) -> None:
        self.run(f"DELETE FROM {table} WHERE id = ?", row_id)

    def back_up(self, path: Path) -> None:
        """A consistent copy in one file, even while readings arrive."""
        with (
            replacing(path) as draft,
            self.explained(path),
            closing(sqlite3.connect(draft)) as copy,
        ):
            self._db.backup(copy)

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.explained():
            self.when_free("BEGIN DEFERRED")
            try:
                yield
            finally:
                self._db.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Nothing follows the commit, so an error always means that nothing was stored."""
        with self.explained(outcome=_NOT_STORED):
            try:
                self.when_free("BEGIN IMMEDIATE")
                if self._log_bytes() > _LOG_BYTES:
                    self._checkpoint()
                    self.when_free("BEGIN IMMEDIATE")
                yield
                self._allocate()
                self._db.execute("COMMIT")
            finally:
                self._db.rollback()

    def _allocate(self) -> None:
        if self.keeps_a_log():
            size = self.value("PRAGMA page_count") * self.value("PRAGMA page_size")
            try:
                self._allocator.grow_to(size)
            except OSError as error:
                raise self._error(_DISK_FULL + _NOT_STORED) from error

    @contextmanager
    def explained(self, copy: Path | None = None, outcome: str = "") -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(_DISK_ERRORS):
                if copy:
                    raise InputError(f"Cannot write {copy}: {_DISK_FULL}.") from error
                problem = _DISK_FULL + outcome
            elif name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                problem = "it is damaged, or is no record. Use a backup, or another file"
            else:
                problem = str(error)
            raise self._error(problem) from error

    def _error(self, problem: str) -> RecordError:
        return RecordError(f"The record {self.path}: {problem}.")

    def when_free(self, statement: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                self._db.execute(statement)
                return
            except sqlite3.OperationalError as error:
                if not _is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        # FULL syncs every commit, so that an acknowledged reading survives a power cut.
        db.execute("PRAGMA synchronous = FULL")
        # On macOS, a plain sync stops at the drive's own cache. Other systems ignore this.
        db.execute("PRAGMA fullfsync = ON")
        # The server has several connections, and the system caches the file anyway.
        db.execute("PRAGMA cache_size = -512")
        # SQLite would checkpoint just after a commit, when another connection may be writing.
        db.execute("PRAGMA wal_autocheckpoint = 0")
        # A log that starts afresh is cut back to this, so a longer one is due for a checkpoint.
        db.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
    except BaseException:
        db.close()
        raise
    return db


def _is_busy(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


class Queries:
    def __init__(self, db: Connection) -> None:
        self._db = db


AMONG = "IN (SELECT value FROM json_each(?))"  # takes `as_list` of any number of ids


def as_list(ids: Iterable[int]) -> str:
    return json.dumps(list(ids))


def in_parts(ids: Ints) -> Iterator[list[int]]:
    return (ids[at : at + _IDS_AT_ONCE].tolist() for at in range(0, len(ids), _IDS_AT_ONCE))
