"""A connection to the record's file, which changes it a whole transaction at a time."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pulsecrete.core.api import InputError, Ints, PulsecreteError, replacing

_IDS_AT_ONCE = 1024
_BUSY_SECONDS = 2  # SQLite's own wait, which Ctrl-C cannot end
_PATIENCE_SECONDS = 900  # outlasts another process that estimates a large region


class RecordError(PulsecreteError):
    """The record cannot be read or written. What it held before is unharmed."""


class Connection:
    """For one thread at a time. Several processes may have the record open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self.explained():
            self._db = sqlite3.connect(
                path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            # FULL syncs every commit, so that an acknowledged reading survives a power cut.
            self.run("PRAGMA synchronous = FULL")
            # On macOS, a plain sync stops at the drive's own cache. Other systems ignore this.
            self.run("PRAGMA fullfsync = ON")
            # The server has several connections, and the system caches the file anyway.
            self.run("PRAGMA cache_size = -512")

    def close(self) -> None:
        self._db.close()

    def fold_in_log(self) -> None:
        """Move the -wal file's changes into the record's own file.

        SQLite does so when the last connection closes, but not if two close at the same moment.
        """
        with self.explained():
            self.run("PRAGMA wal_checkpoint(TRUNCATE)")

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
    def transaction(self, kind: str) -> Iterator[None]:
        with self.explained():
            self.when_free(f"BEGIN {kind}")
            try:
                yield
                self._db.execute("COMMIT")
            finally:
                self._db.rollback()

    @contextmanager
    def explained(self, copy: Path | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                if copy:
                    raise InputError(
                        f"Cannot write {copy}: the disk is full or failing."
                    ) from error
                problem = (
                    "the disk is full or failing, so this was not stored. Earlier data is safe"
                )
            elif name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                problem = "it is damaged, or is no record. Use a backup, or another file"
            else:
                problem = str(error)
            raise RecordError(f"The record {self.path}: {problem}.") from error

    def when_free(self, statement: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                self._db.execute(statement)
                return
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorname.startswith("SQLITE_BUSY")
                if not busy or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


class Queries:
    def __init__(self, db: Connection) -> None:
        self._db = db


AMONG = "IN (SELECT value FROM json_each(?))"  # takes `as_list` of any number of ids


def as_list(ids: Iterable[int]) -> str:
    return json.dumps(list(ids))


def in_parts(ids: Ints) -> Iterator[list[int]]:
    return (ids[at : at + _IDS_AT_ONCE].tolist() for at in range(0, len(ids), _IDS_AT_ONCE))
