"""Queries on the names that projects, regions, elements and places had before a rename or a merge.

What arrives under such a name goes to what had it, until the user takes the name into use again.
"""

from typing import Literal, NamedTuple

from pulsecrete_devices.record.connection import Queries

Kind = Literal["projects", "regions", "elements", "places"]

NO_PARENT = 0  # of a project
PARENT = {"regions": "project_id", "elements": "region_id", "places": "element_id"}
_CHILDREN = {"projects": "regions", "regions": "elements", "elements": "places"}
_IN_FULL = {
    "projects": "name",
    "regions": "name",
    "elements": """(SELECT r.name FROM regions r WHERE r.id = f.parent_id)
        || ' / ' || iif(name = '', 'No element', name)""",
    "places": """(SELECT r.name || iif(e.name = '', '', ' / ' || e.name)
        FROM elements e JOIN regions r ON r.id = e.region_id WHERE e.id = f.parent_id)
        || ' / ' || name""",
}


class FormerName(NamedTuple):
    id: int
    name: str


class FormerNameQueries(Queries):
    def owner(self, kind: Kind, parent_id: int, key: str) -> int | None:
        query = "SELECT owner_id FROM former_names WHERE kind = ? AND parent_id = ? AND key = ?"
        return self._db.value(query, kind, parent_id, key)

    def of(self, kind: Kind, owner_id: int) -> list[FormerName]:
        query = f"SELECT id, {_IN_FULL[kind]} FROM former_names f WHERE kind = ? AND owner_id = ?"
        return list(map(FormerName._make, self._db.run(f"{query} ORDER BY id", kind, owner_id)))

    def add(self, kind: Kind, parent_id: int, key: str, name: str, owner_id: int) -> None:
        query = """INSERT OR REPLACE INTO former_names (kind, parent_id, key, name, owner_id)
            VALUES (?, ?, ?, ?, ?)"""
        self._db.run(query, kind, parent_id, key, name, owner_id)

    def take_into_use(self, kind: Kind, parent_id: int, key: str) -> None:
        query = "DELETE FROM former_names WHERE kind = ? AND parent_id = ? AND key = ?"
        self._db.run(query, kind, parent_id, key)

    def forget(self, former_id: int) -> None:
        self._db.delete("former_names", former_id)

    def merge(self, kind: Kind, old_id: int, into_id: int) -> None:
        """The remaining one takes over the other's former names, and those of its children."""
        db, child = self._db, _CHILDREN.get(kind)
        query = "UPDATE former_names SET owner_id = ? WHERE kind = ? AND owner_id = ?"
        db.run(query, into_id, kind, old_id)
        if child is None:
            return
        # A child that moved under its own name needs no former one.
        in_use = f"SELECT key FROM {child} WHERE {PARENT[child]} = ?"
        test = f"kind = ? AND parent_id IN (?, ?) AND key IN ({in_use})"
        db.run(f"DELETE FROM former_names WHERE {test}", child, old_id, into_id, into_id)
        query = "UPDATE OR IGNORE former_names SET parent_id = ? WHERE kind = ? AND parent_id = ?"
        db.run(query, into_id, child, old_id)
        db.run("DELETE FROM former_names WHERE kind = ? AND parent_id = ?", child, old_id)
