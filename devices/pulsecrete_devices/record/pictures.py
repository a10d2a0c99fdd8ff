"""Queries on a project's logo, drawings and photographs."""

from typing import NamedTuple

from pulsecrete.structures.api import Picture
from pulsecrete_devices.record.connection import Queries


class StoredPicture(NamedTuple):
    """Without its content, which may be large."""

    id: int
    is_logo: bool
    caption: str
    size: int


class PictureQueries(Queries):
    def of_project(self, project_id: int) -> list[StoredPicture]:
        """In the order in which they were added."""
        query = "SELECT id, is_logo, caption, length(content) FROM pictures WHERE project_id = ?"
        return [StoredPicture(*row) for row in self._db.run(f"{query} ORDER BY id", project_id)]

    def get(self, picture_id: int) -> Picture:
        query = "SELECT content, media_type, caption FROM pictures WHERE id = ?"
        return Picture(*self._db.run(query, picture_id).fetchone())

    def add(self, project_id: int, picture: Picture, is_logo: bool) -> None:
        """A logo replaces the project's last one."""
        if is_logo:
            self._db.run("DELETE FROM pictures WHERE project_id = ? AND is_logo", project_id)
        self._db.insert("pictures", project_id=project_id, is_logo=is_logo, **picture._asdict())

    def set_caption(self, picture_id: int, caption: str) -> None:
        self._db.update("pictures", picture_id, caption=caption)

    def remove(self, picture_id: int) -> None:
        self._db.delete("pictures", picture_id)

    def move(self, project_id: int, into_id: int) -> None:
        """If both projects have a logo, the remaining project's stays."""
        if any(each.is_logo for each in self.of_project(into_id)):
            self._db.run("DELETE FROM pictures WHERE project_id = ? AND is_logo", project_id)
        self._db.repoint("pictures", "project_id", project_id, into_id)
