"""Queries on projects, models, and which of each is in service."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from pulsecrete.errors import InputError
from pulsecrete_devices.record.connection import Connection


class State(NamedTuple):
    project_id: int
    model_id: int | None
    revision: int  # each change raises it


class Project(NamedTuple):
    id: int
    name: str
    details: dict[str, str]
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
        rows = self._db.run("SELECT id, name, details, model_id FROM projects ORDER BY id")
        return [Project(id_, name, json.loads(text), model) for id_, name, text, model in rows]

    def get(self, project_id: int) -> Project:
        return next(project for project in self.all() if project.id == project_id)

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
