"""Queries on projects, models, and which of each is in service."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from pulsecrete.core.api import InputError, name_key
from pulsecrete.structures.api import DEFAULT_CODE, Presentation, conversion_for
from pulsecrete_devices.record.connection import Queries
from pulsecrete_devices.record.former_names import NO_PARENT, FormerNameQueries

_SELECT = "SELECT id, name, details, settings, model_id FROM projects"


class StationState(NamedTuple):
    project_id: int
    model_id: int | None
    revision: int  # each change raises it


class Settings(Struct, frozen=True):
    """The user's choices for a project's results."""

    rule: str = ""  # empty for the code of practice's own conversion
    code: str = DEFAULT_CODE
    presentation: Presentation = Presentation()

    def __post_init__(self) -> None:
        conversion_for(self.code, self.rule)
        self.presentation.check_against(self.code)


class Project(NamedTuple):
    id: int
    name: str
    details: dict[str, str]
    settings: Settings
    model_id: int | None


class StoredModel(NamedTuple):
    id: int
    name: str
    checksum: str


class ProjectQueries(Queries):
    def state(self) -> StationState:
        return StationState(
            *self._db.run("SELECT project_id, model_id, revision FROM station").fetchone()
        )

    def identity(self) -> str:
        """Tells this record, with its backups, from every other."""
        return self._db.value("SELECT token FROM identity")

    def all(self) -> list[Project]:
        """Removed ones too."""
        return list(map(_project, self._db.run(f"{_SELECT} WHERE merged_into IS NULL ORDER BY id")))

    def get(self, project_id: int) -> Project:
        """A merged project's id gives the project that it was merged into."""
        test = "id = (SELECT coalesce(merged_into, id) FROM projects WHERE id = ?)"
        row = self._db.run(f"{_SELECT} WHERE {test}", project_id).fetchone()
        if row is None:
            raise InputError(f"There is no project {project_id}.")
        return _project(row)

    def current(self) -> Project:
        return self.get(self.state().project_id)

    def find(self, name: str) -> Project | None:
        """The project that has the name, or else had it."""
        owner_id = FormerNameQueries(self._db).owner("projects", NO_PARENT, name_key(name))
        return self.now_named(name) or (self.get(owner_id) if owner_id else None)

    def now_named(self, name: str) -> Project | None:
        """Version 1 let names differ in case alone, so the exact spelling goes first."""
        alike = [project for project in self.all() if name_key(project.name) == name_key(name)]
        return min(alike, key=lambda project: project.name != name, default=None)

    def named(self, name: str | None) -> Project:
        """A project by its name, or for None the open one."""
        project = self.current() if name is None else self.find(name)
        if project is None:
            names = ", ".join(each.name for each in self.all())
            raise InputError(f"There is no project {name!r}. The projects: {names}.")
        return project

    def code(self, name: str | None) -> str:
        """The code of practice of a project that may be new, or for None of the open one."""
        project = self.current() if name is None else self.find(name)
        return project.settings.code if project else DEFAULT_CODE

    def find_or_add(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            return self._db.insert("projects", name=name, model_id=self.state().model_id)
        self._db.update("projects", found.id, is_removed=False)
        return found.id

    def open(self, project_id: int) -> None:
        """Make a project the one that instruments' readings go to."""
        self._db.run("UPDATE station SET project_id = ?", project_id)
        self._db.update("projects", project_id, model_id=self.state().model_id, is_archived=False)

    def archive(self, project_id: int, is_archived: bool) -> None:
        self._db.update("projects", project_id, is_archived=is_archived)

    def archived_ids(self) -> set[int]:
        return {each for (each,) in self._db.run("SELECT id FROM projects WHERE is_archived")}

    def describe(self, project_id: int, details: Mapping[str, str]) -> None:
        self._db.update("projects", project_id, details=json.dumps(details))

    def set_up(self, project_id: int, settings: Settings) -> None:
        self._db.update("projects", project_id, settings=msgspec.json.encode(settings).decode())

    def model(self, model_id: int | None) -> StoredModel:
        """For None, the one in service."""
        query = "SELECT id, name, checksum FROM models WHERE id = ?"
        return StoredModel(*self._db.run(query, model_id or self.state().model_id).fetchone())

    def has_model(self, checksum: str) -> bool:
        return self._db.value("SELECT id FROM models WHERE checksum = ?", checksum) is not None

    def model_content(self, model_id: int) -> bytes:
        return self._db.value("SELECT content FROM models WHERE id = ?", model_id)

    def put_in_service(self, name: str, checksum: str, content: bytes) -> None:
        """Make a model, new or old, the open project's."""
        found = self._db.value("SELECT id FROM models WHERE checksum = ?", checksum)
        model_id = found or self._db.insert("models", checksum=checksum, name=name, content=content)
        state = self.state()
        self._db.run("UPDATE station SET model_id = ?", model_id)
        self._db.update("projects", state.project_id, model_id=model_id)


def _project(row: tuple[Any, ...]) -> Project:
    project_id, name, details, settings, model_id = row
    chosen = msgspec.json.decode(settings, type=Settings)
    return Project(project_id, name, json.loads(details), chosen, model_id)
