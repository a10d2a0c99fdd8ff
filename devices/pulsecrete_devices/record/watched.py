"""Queries on the files that `watch` has read."""

from pathlib import Path
from typing import NamedTuple

from pulsecrete_devices.record.connection import Queries


class WatchedFile(NamedTuple):
    """A file as it was last read."""

    modified_ns: int | None  # None if only version 1 has read it
    constants: str | None
    project_id: int
    source_id: int | None
    import_id: int | None  # of its source's latest revision then
    open_rows: int


class WatchedQueries(Queries):
    def get(self, path: Path) -> WatchedFile | None:
        query = f"""SELECT {", ".join(WatchedFile._fields)} FROM watched_files
            WHERE path IN (?, ?) ORDER BY length(path) DESC"""
        row = self._db.run(query, str(path), path.name).fetchone()
        return WatchedFile(*row) if row else None

    def mark_read(self, path: str, file: WatchedFile) -> None:
        query = "INSERT OR REPLACE INTO watched_files VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._db.run(query, path, *file)
