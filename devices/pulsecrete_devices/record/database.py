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
_BUSY_SECONDS = 30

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
            self._db.execute(f"BEGIN {kind}")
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

    def _is_blank(self) -> bool:
        return self.row("SELECT 1 FROM sqlite_schema") is None

    def _create(self) -> None:
        # Changing the journal mode does not wait for another process that is doing the same.
        for _ in range(_BUSY_SECONDS * 100):
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise
                time.sleep(0.01)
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
