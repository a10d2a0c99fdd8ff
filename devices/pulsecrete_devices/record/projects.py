"""Queries on projects, models, and which of each is in service."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from pulsecrete.errors import InputError
from pulsecrete.report.settings import Presentation
from pulsecrete.standards.codes import DEFAULT_CODE, code_named
from pulsecrete.standards.conversion import DEFAULT_RULE, RULES
from pulsecrete_devices.record.connection import Connection

_SELECT = "SELECT id, name, details, settings, model_id FROM projects"


class State(NamedTuple):
    project_id: int
    model_id: int | None
    revision: int  # each change raises it


class Settings(Struct, frozen=True):
    """The user's choices for a project's results."""

    rule: str = DEFAULT_RULE
    code: str = DEFAULT_CODE
    presentation: Presentation = Presentation()

    def __post_init__(self) -> None:
        code_named(self.code)
        if self.rule not in RULES:
            raise InputError(f"The rule for short cores is {' or '.join(RULES)}.")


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


class ProjectQueries:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def state(self) -> State:
        return State(*self._db.run("SELECT project_id, model_id, revision FROM station").fetchone())

    def all(self) -> list[Project]:
        return list(map(_project, self._db.run(f"{_SELECT} ORDER BY id")))

    def get(self, project_id: int) -> Project:
        return _project(self._db.run(f"{_SELECT} WHERE id = ?", project_id).fetchone())

    def current(self) -> Project:
        return self.get(self.state().project_id)

    def named(self, name: str | None) -> Project:
        """A project by its name, or for None the open one."""
        if name is None:
            return self.current()
        projects = {project.name: project for project in self.all()}
        if name not in projects:
            raise InputError(f"There is no project {name!r}. The projects: {', '.join(projects)}.")
        return projects[name]

    def open(self, name: str) -> None:
        """Make a project, new or old, the one that readings go to."""
        found = self._db.value("SELECT id FROM projects WHERE name = ?", name)
        project_id = found or self._db.insert("projects", name=name)
        self._db.run("UPDATE station SET project_id = ?", project_id)
        self._db.update("projects", project_id, model_id=self.state().model_id)

    def describe(self, project_id: int, details: Mapping[str, str]) -> None:
        self._db.update("projects", project_id, details=json.dumps(details))

    def set_up(self, project_id: int, settings: Settings) -> None:
        self._db.update("projects", project_id, settings=msgspec.json.encode(settings).decode())

    def model(self, model_id: int | None) -> StoredModel:
        """For None, the one in service."""
        query = "SELECT id, name, checksum FROM models WHERE id = ?"
        return StoredModel(*self._db.run(query, model_id or self.state().model_id).fetchone())

    def model_content(self, model_id: int) -> bytes:
        return self._db.value("SELECT content FROM models WHERE id = ?", model_id)

    def put_in_service(self, name: str, checksum: str, content: bytes) -> bool:
        """Make a model, new or old, the open project's. Returns whether that is a change."""
        found = self._db.value("SELECT id FROM models WHERE checksum = ?", checksum)
        model_id = found or self._db.insert("models", checksum=checksum, name=name, content=content)
        state = self.state()
        self._db.run("UPDATE station SET model_id = ?", model_id)
        self._db.update("projects", state.project_id, model_id=model_id)
        return model_id != state.model_id


def _project(row: tuple[Any, ...]) -> Project:
    project_id, name, details, settings, model_id = row
    chosen = msgspec.json.decode(settings, type=Settings)
    return Project(project_id, name, json.loads(details), chosen, model_id)
