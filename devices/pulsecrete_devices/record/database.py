"""Open the record, and change it a whole transaction at a time."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pulsecrete.errors import InputError, PulsecreteError
from pulsecrete.files import replacing

SCHEMA_VERSION = 1
_APPLICATION_ID = 0x50435245  # "PCRE"
_BUSY_SECONDS = 2  # SQLite's own wait, which Ctrl-C cannot end
_PATIENCE_SECONDS = 900  # outlasts another process that re-estimates a large region

Row = sqlite3.Row


class RecordError(PulsecreteError):
    """The record cannot be read or written. What it held before is unharmed."""


class Record:
    """One connection, for one thread. Several processes may have the record open."""

    def __init__(self, path: Path, create: bool = True) -> None:
        if not create and not path.is_file():
            raise InputError(f"There is no record {path}. Name it with --record.")
        self.path = path
        with self._explained():
            self._db = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None)
            self._db.row_factory = Row
            # FULL syncs every commit, so that an acknowledged reading survives a power cut.
            self._db.execute("PRAGMA synchronous = FULL")
            # Each of the server's threads has a connection, and the system caches the file anyway.
            self._db.execute("PRAGMA cache_size = -512")
            self._db.execute("PRAGMA foreign_keys = ON")
            if self._is_blank():
                self._create()
            self._check_version()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A transaction, which is on disk once the block has ended."""
        with self._transaction("IMMEDIATE"):
            yield
            self._db.execute("UPDATE station SET revision = revision + 1")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All queries in the block see the record at one moment."""
        with self._transaction("DEFERRED"):
            yield

    def rows(self, query: str, *values: Any) -> sqlite3.Cursor:
        return self._db.execute(query, values)

    def tuples(self, query: str, *values: Any) -> sqlite3.Cursor:
        """Plain tuples, which are faster for many rows."""
        cursor = self._db.cursor()
        cursor.row_factory = None
        return cursor.execute(query, values)

    def row(self, query: str, *values: Any) -> Any:
        """The first row, or None."""
        return self.rows(query, *values).fetchone()

    def insert(self, table: str, **values: Any) -> int:
        marks = ", ".join("?" * len(values))
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return self.rows(query, *values.values()).lastrowid or 0

    def update(self, table: str, row_id: int, **values: Any) -> None:
        changes = ", ".join(f"{name} = ?" for name in values)
        self.rows(f"UPDATE {table} SET {changes} WHERE id = ?", *values.values(), row_id)

    def find_or_insert(self, table: str, **values: Any) -> int:
        test = " AND ".join(f"{name} = ?" for name in values)
        found = self.row(f"SELECT id FROM {table} WHERE {test}", *values.values())
        return found["id"] if found else self.insert(table, **values)

    def state(self) -> Row:
        """The current project_id and model_id, and a revision that each change raises."""
        return self.row("SELECT * FROM station")

    def back_up(self, path: Path) -> None:
        """A consistent copy in one file, even while readings arrive."""
        with replacing(path) as draft, self._explained(), closing(sqlite3.connect(draft)) as copy:
            self._db.backup(copy)

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        with self._explained():
            self._when_free(f"BEGIN {kind}")
            try:
                yield
                self._db.execute("COMMIT")
            finally:
                self._db.rollback()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                problem = (
                    "the disk is full or failing, so this was not stored. Earlier data is safe"
                )
            elif name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                problem = "it is damaged, or is no record. Use a backup, or another file"
            else:
                problem = str(error)
            raise RecordError(f"The record {self.path}: {problem}.") from error

    def _when_free(self, statement: str) -> None:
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

    def _is_blank(self) -> bool:
        return self.row("SELECT 1 FROM sqlite_schema") is None

    def _create(self) -> None:
        self._when_free("PRAGMA journal_mode = WAL")
        with self._transaction("IMMEDIATE"):
            if self._is_blank():
                for statement in (Path(__file__).parent / "schema.sql").read_text().split(";\n"):
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _check_version(self) -> None:
        if self.row("PRAGMA application_id")[0] != _APPLICATION_ID:
            raise RecordError(f"{self.path} is another program's database, and no record.")
        version = self.row("PRAGMA user_version")[0]
        if version > SCHEMA_VERSION:
            raise RecordError(
                f"The record {self.path} has schema version {version}, and this Pulsecrete reads "
                f"up to {SCHEMA_VERSION}. Upgrade Pulsecrete."
            )
