"""Queries that rename, move, merge and remove projects, regions, elements and places.

Whatever takes the name of another under the same parent is merged into that other.
"""

from typing import Literal

from pulsecrete.core.api import UNNAMED_REGION, name_key, region_key
from pulsecrete_devices.record.connection import Queries
from pulsecrete_devices.record.former_names import NO_PARENT, FormerNameQueries, Kind

_OF_A_PLACE = ("readings", "cores", "exclusions", "estimates", "source_rows")
_NAMED_BY = {
    "regions": "project_id, key, name",
    "elements": "region_id, key, name",
    "places": "element_id, key, location",
}


class NameQueries(Queries):
    def remove(self, table: Literal["projects", "regions", "elements"], row_id: int) -> None:
        self._db.update(table, row_id, is_removed=True)

    def rename_project(self, project_id: int, name: str) -> None:
        self._leave_project_name(project_id)
        FormerNameQueries(self._db).take_into_use("projects", NO_PARENT, name_key(name))
        self._db.update("projects", project_id, name=name)

    def merge_project(self, project_id: int, into_id: int) -> None:
        db = self._db
        for region_id, name in self._children("regions", "name", "project_id", project_id):
            self.move_region(region_id, into_id, name)
        # A key that both projects have stays with the reading that it names in the remaining one.
        query = "UPDATE OR IGNORE reading_keys SET project_id = ? WHERE project_id = ?"
        db.run(query, into_id, project_id)
        for table in ("sources", "imports", "watched_files"):
            db.repoint(table, "project_id", project_id, into_id)
        clashing = """UPDATE sources SET name = name || ' (' || id || ')' WHERE project_id = ?1
            AND id NOT IN (SELECT min(id) FROM sources WHERE project_id = ?1 GROUP BY name)"""
        db.run(clashing, into_id)
        db.repoint("station", "project_id", project_id, into_id)
        self._leave_project_name(project_id)
        FormerNameQueries(db).merge("projects", project_id, into_id)
        db.repoint("projects", "merged_into", project_id, into_id)
        db.update("projects", project_id, merged_into=into_id)
        db.update("projects", into_id, is_removed=False, is_archived=False)

    def move_region(self, region_id: int, project_id: int, name: str) -> int:
        """Returns its id afterwards, which a merge changes."""
        db, key = self._db, region_key(name)
        self._change_name("regions", region_id, project_id, key)
        twin_id = self._twin("regions", region_id, "project_id", project_id, key)
        if twin_id is None:
            shown = name or UNNAMED_REGION
            db.update("regions", region_id, project_id=project_id, name=shown, key=key)
            return region_id
        for element_id, element in self._children("elements", "name", "region_id", region_id):
            self.move_element(element_id, twin_id, element)
        db.repoint("calibrations", "region_id", region_id, twin_id)
        # Each part's specified strength must hold for the whole, so the higher one stays.
        highest = "SELECT max(specified_mpa) FROM regions WHERE id IN (?, ?)"
        db.update("regions", twin_id, specified_mpa=db.value(highest, region_id, twin_id))
        self._delete_merged("regions", region_id, twin_id)
        db.update("regions", twin_id, is_small=False)  # that was stated of a part of it
        return twin_id

    def move_element(self, element_id: int, region_id: int, name: str) -> int:
        db, key = self._db, name_key(name)
        self._change_name("elements", element_id, region_id, key)
        twin_id = self._twin("elements", element_id, "region_id", region_id, key)
        if twin_id is None:
            db.update("elements", element_id, region_id=region_id, name=name, key=key)
            db.run("UPDATE places SET region_id = ? WHERE element_id = ?", region_id, element_id)
            return element_id
        for place_id, location in self._children("places", "location", "element_id", element_id):
            self.move_place(place_id, twin_id, location)
        self._delete_merged("elements", element_id, twin_id)
        return twin_id

    def move_place(self, place_id: int, element_id: int, location: str) -> int:
        db, key = self._db, name_key(location)
        self._change_name("places", place_id, element_id, key)
        twin_id = self._twin("places", place_id, "element_id", element_id, key)
        if twin_id is None:
            region_id = db.value("SELECT region_id FROM elements WHERE id = ?", element_id)
            parents = {"region_id": region_id, "element_id": element_id}
            db.update("places", place_id, **parents, location=location, key=key)
            return place_id
        for table in _OF_A_PLACE:
            db.repoint(table, "place_id", place_id, twin_id)
        for column in ("exclusion_reason", "specimen"):
            own = f"SELECT {column} FROM places WHERE id = ?"
            query = f"UPDATE places SET {column} = ({own}) WHERE id = ? AND {column} = ''"
            db.run(query, place_id, twin_id)
        self._delete_merged("places", place_id, twin_id)
        return twin_id

    def _leave_project_name(self, project_id: int) -> None:
        name = self._db.value("SELECT name FROM projects WHERE id = ?", project_id)
        FormerNameQueries(self._db).add("projects", NO_PARENT, name_key(name), name, project_id)

    def _change_name(self, kind: Kind, own_id: int, parent_id: int, key: str) -> None:
        """Its present name becomes a former one, and the new name stops being one."""
        former = FormerNameQueries(self._db)
        query = f"SELECT {_NAMED_BY[kind]} FROM {kind} WHERE id = ?"
        old_parent_id, old_key, old_name = self._db.run(query, own_id).fetchone()
        former.add(kind, old_parent_id, old_key, old_name, own_id)
        former.take_into_use(kind, parent_id, key)

    def _delete_merged(self, kind: Kind, own_id: int, into_id: int) -> None:
        FormerNameQueries(self._db).merge(kind, own_id, into_id)
        self._db.delete(kind, own_id)

    def _twin(self, table: str, own_id: int, parent: str, parent_id: int, key: str) -> int | None:
        query = f"SELECT id FROM {table} WHERE {parent} = ? AND key = ? AND id != ?"
        return self._db.value(query, parent_id, key, own_id)

    def _children(self, table: str, name: str, parent: str, of_id: int) -> list[tuple[int, str]]:
        query = f"SELECT id, {name} FROM {table} WHERE {parent} = ? ORDER BY id"
        return self._db.run(query, of_id).fetchall()
