"""Queries on the files that `watch` has read."""

from pathlib import Path
from typing import NamedTuple

from pulsecrete_devices.record.connection import Queries


class WatchedFile(NamedTuple):
    id: int
    modified_ns: int | None  # None if only version 1 has read it
    constants: str | None
    project_id: int
    label: str
    open_rows: int


class WatchedQueries(Queries):
    def latest(self, path: Path) -> WatchedFile | None:
        """The file that was last read under this path."""
        query = f"""SELECT {", ".join(WatchedFile._fields)} FROM watched_files
            WHERE path IN (?, ?) ORDER BY id DESC LIMIT 1"""
        row = self._db.run(query, str(path), path.name).fetchone()
        return WatchedFile(*row) if row else None

    def add(self, path: Path, project_id: int, constants: str) -> WatchedFile:
        """Its label is its name, numbered if an earlier file had that name."""
        label, number = path.name, 1
        query = "SELECT 1 FROM watched_files WHERE label = ? COLLATE NOCASE AND project_id = ?"
        while self._db.value(query, label, project_id):
            number += 1
            label = f"{path.name} ({number})"
        file_id = self._db.insert(
            "watched_files", path=str(path), constants=constants, project_id=project_id, label=label
        )
        return WatchedFile(file_id, None, constants, project_id, label, 0)

    def mark_read(self, path: Path, file: WatchedFile) -> None:
        values = file._asdict()
        self._db.update("watched_files", values.pop("id"), path=str(path), **values)

    def link_row(self, file_id: int, position: int, reading_id: int) -> None:
        query = "INSERT OR REPLACE INTO watched_rows VALUES (?, ?, ?)"
        self._db.run(query, file_id, position, reading_id)
