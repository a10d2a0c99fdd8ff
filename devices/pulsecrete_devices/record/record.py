"""Open the record, of any version so far. All else in the station goes through its queries."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Self

from pulsecrete.core.api import InputError, refuse_newer
from pulsecrete_devices.record import version1, version2
from pulsecrete_devices.record.answers import AnswerQueries
from pulsecrete_devices.record.connection import Connection, RecordError
from pulsecrete_devices.record.cores import CoreQueries
from pulsecrete_devices.record.former_names import FormerNameQueries
from pulsecrete_devices.record.history import HistoryQueries
from pulsecrete_devices.record.listings import ListingQueries
from pulsecrete_devices.record.names import NameQueries
from pulsecrete_devices.record.pictures import PictureQueries
from pulsecrete_devices.record.places import PlaceQueries
from pulsecrete_devices.record.plants import PlantQueries
from pulsecrete_devices.record.projects import ProjectQueries
from pulsecrete_devices.record.readings import ReadingQueries
from pulsecrete_devices.record.sources import SourceQueries
from pulsecrete_devices.record.watched import WatchedQueries

SCHEMA_VERSION = 3
_APPLICATION_ID = 0x50435245  # "PCRE"
_FIRST_PROJECT = "Survey"
_SCHEMA = Path(__file__).with_name("schema.sql")


def _statements() -> list[str]:
    return _SCHEMA.read_text(encoding="utf-8").split(";\n")


class Record:
    """For one thread at a time. Several processes may have the record open."""

    def __init__(self, path: Path, create: bool = True) -> None:
        if not create and not path.is_file():
            raise InputError(f"There is no record {path}. Name it with --record.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        self.path = path
        self._db = db = Connection(path)
        self.projects = ProjectQueries(db)
        self.pictures = PictureQueries(db)
        self.places = PlaceQueries(db)
        self.readings = ReadingQueries(db)
        self.cores = CoreQueries(db)
        self.history = HistoryQueries(db)
        self.names = NameQueries(db)
        self.former_names = FormerNameQueries(db)
        self.listings = ListingQueries(db)
        self.sources = SourceQueries(db)
        self.watched = WatchedQueries(db)
        self.answers = AnswerQueries(db)
        self.plant = PlantQueries(db)
        try:
            with db.explained():
                self._open(create)
        except BaseException:
            db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Leave the record whole in its one file."""
        try:
            self._db.fold_in_log()
        finally:
            self.close()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A transaction, which is on disk once the block has ended."""
        with self._db.writing():
            yield
            self._db.run("UPDATE station SET revision = revision + 1")

    def snapshot(self) -> AbstractContextManager[None]:
        """All queries in the block see the record at one moment."""
        return self._db.reading()

    def back_up(self, path: Path) -> None:
        """A consistent copy in one file, even while readings arrive."""
        self._db.back_up(path)

    def _is_blank(self) -> bool:
        return self._db.value("SELECT 1 FROM sqlite_schema") is None

    def _version(self) -> int:
        return self._db.value("PRAGMA user_version")

    def _open(self, create: bool) -> None:
        # A new record gets its tables before its log, so a file with a log and no tables is a
        # copy that was taken without its -wal file.
        may_create = create and not self._db.keeps_a_log()
        if self._is_blank():
            if not may_create:
                raise RecordError(
                    f"{self.path} is empty, and no record. If it is a copy, copy the original's "
                    f"-wal file too, as {self.path.name}-wal."
                )
            self._create()
        self._bring_up_to_date()
        if not self._db.keeps_a_log():
            self._db.when_free("PRAGMA journal_mode = WAL")
        self._db.run("PRAGMA foreign_keys = ON")

    def _create(self) -> None:
        with self._db.writing():
            if self._is_blank():  # another process may have been first
                self._create_tables()
                project_id = self._db.insert("projects", name=_FIRST_PROJECT)
                self._db.insert("station", project_id=project_id, revision=0)

    def _create_tables(self) -> None:
        # executescript would commit the transaction.
        for statement in _statements():
            self._db.run(statement)
        self._db.run(f"PRAGMA application_id = {_APPLICATION_ID}")
        self._db.run(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _bring_up_to_date(self) -> None:
        if self._db.value("PRAGMA application_id") != _APPLICATION_ID:
            raise RecordError(f"{self.path} is another program's database, and no record.")
        refuse_newer(f"The record {self.path}", self._version(), SCHEMA_VERSION, RecordError)
        if self._version() == SCHEMA_VERSION:
            return
        with self._db.writing():  # another process may be first, so the version is read again
            if self._version() == 1:
                version1.set_aside(self._db)
                self._create_tables()
                version1.copy_over(self._db)
            elif self._version() == 2:
                version2.upgrade(self._db, _statements())
                self._db.run(f"PRAGMA user_version = {SCHEMA_VERSION}")


class RecordPool:
    """Connections that a server's threads take in turn. A new one costs a second disk sync."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[Record] = []

    def acquire(self) -> Record:
        with suppress(IndexError):
            return self._idle.pop()
        return Record(self._path, create=False)

    def release(self, record: Record) -> None:
        self._idle.append(record)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
