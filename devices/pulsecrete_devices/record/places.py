"""Queries on regions, elements and places."""

import json
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from pulsecrete.core.api import UNNAMED_REGION, Ints, Place, name_key, region_key
from pulsecrete.structures.api import PlaceList
from pulsecrete_devices.record.connection import AMONG, Queries, as_list, in_parts
from pulsecrete_devices.record.former_names import PARENT, FormerNameQueries, Kind

_LEVELS: tuple[Kind, ...] = ("regions", "elements", "places")
_SELECT = """SELECT id, project_id, region_id, specimen, region, element, location, exclusion_reason
    FROM named_places"""
_SELECT_REGIONS = "SELECT id, project_id, name, is_small, specified_mpa FROM regions"


class StoredRegion(NamedTuple):
    id: int
    project_id: int
    name: str
    is_small: bool
    specified_mpa: float | None


class StoredPlace(NamedTuple):
    id: int
    project_id: int
    region_id: int
    specimen: str
    place: Place


class LastChange(NamedTuple):
    """One change to a place's readings, or to its region. It marks a moment of one record."""

    id: int
    stamp: int


class PlaceQueries(Queries):
    def regions(self, project_id: int) -> list[StoredRegion]:
        query = f"{_SELECT_REGIONS} WHERE project_id = ? ORDER BY id"
        return [StoredRegion(*row) for row in self._db.run(query, project_id)]

    def region(self, region_id: int) -> StoredRegion:
        query = f"{_SELECT_REGIONS} WHERE id = ?"
        return StoredRegion(*self._db.run(query, region_id).fetchone())

    def element_names(self, region_id: int, most: int) -> list[tuple[int, str]]:
        """The ids and names of a region's newest elements, in the order in which they came."""
        query = """SELECT id, name FROM elements WHERE region_id = ? AND NOT is_removed
            ORDER BY id DESC LIMIT ?"""
        return self._db.run(query, region_id, most).fetchall()[::-1]

    def state_small(self, region_id: int, is_small: bool) -> None:
        self._db.update("regions", region_id, is_small=is_small)

    def specify(self, region_id: int, strength_mpa: float | None) -> None:
        self._db.update("regions", region_id, specified_mpa=strength_mpa)

    def get(self, place_id: int) -> StoredPlace | None:
        return next(self.with_ids([place_id]), None)

    def with_ids(self, ids: Collection[int]) -> Iterator[StoredPlace]:
        rows = self._db.run(f"{_SELECT} WHERE id {AMONG} ORDER BY id", as_list(ids))
        for place_id, project_id, region_id, specimen, *names in rows:
            yield StoredPlace(place_id, project_id, region_id, specimen, Place(*names))

    def names_of(self, ids: Ints) -> tuple[PlaceList, dict[int, str]]:
        """The places of some ascending ids, and by position the specimen of any that has one."""
        # One text for each column is several times as quick to fetch as a row for each place.
        query = f"""SELECT json_group_array(element_id), json_group_array(location),
                json_group_array(json_array(id, exclusion_reason, specimen))
                    FILTER (WHERE exclusion_reason != '' OR specimen != '')
            FROM (SELECT * FROM places WHERE id {AMONG} ORDER BY id)"""
        element_ids, locations, exclusions, specimens = [ids[:0]], [], {}, {}
        for some_ids in in_parts(ids):
            of_elements, of_locations, marked = self._db.run(query, as_list(some_ids)).fetchone()
            element_ids.append(np.array(json.loads(of_elements), dtype=np.int64))
            locations.append(of_locations)
            for place_id, exclusion, specimen in json.loads(marked):
                position = int(np.searchsorted(ids, place_id))
                if exclusion:
                    exclusions[position] = exclusion
                if specimen:
                    specimens[position] = specimen
        distinct, parent_of = np.unique(np.concatenate(element_ids), return_inverse=True)
        parents = list(map(self._region_and_element, distinct.tolist()))
        places = PlaceList.of_columns(parents, parent_of, map(json.loads, locations), exclusions)
        return places, specimens

    def _region_and_element(self, element_id: int) -> tuple[str, str]:
        query = """SELECT r.name, e.name FROM elements e JOIN regions r ON r.id = e.region_id
            WHERE e.id = ?"""
        return self._db.run(query, element_id).fetchone()

    def ids_in(self, region_ids: Collection[int]) -> Ints:
        query = f"SELECT group_concat(id) FROM places WHERE region_id {AMONG}"
        return np.fromstring(self._db.value(query, as_list(region_ids)) or "", np.int64, sep=",")

    def last_change(self) -> LastChange:
        query = "SELECT id, stamp FROM place_changes ORDER BY id DESC LIMIT 1"
        return LastChange(*self._db.run(query).fetchone() or (0, 0))

    def changed_since(self, change: LastChange) -> Ints | None:
        """None if this record, as it is seen now, has had no such change."""
        query = "SELECT stamp FROM place_changes WHERE id = ?"
        if self._db.value(query, change.id) != change.stamp:
            return None
        query = "SELECT group_concat(DISTINCT place_id) FROM place_changes WHERE id > ?"
        return np.fromstring(self._db.value(query, change.id) or "", np.int64, sep=",")

    def those_in(self, region_ids: Collection[int], ids: list[int]) -> list[int]:
        query = f"SELECT id FROM places WHERE id {AMONG} AND +region_id {AMONG}"
        return [each for (each,) in self._db.run(query, as_list(ids), as_list(region_ids))]

    def specimens_in(self, region_id: int) -> dict[int, str]:
        """The specimen of each place that has one."""
        query = "SELECT id, specimen FROM places WHERE region_id = ? AND specimen != ''"
        return dict(self._db.run(query, region_id))

    def find(self, project_id: int, place: Place) -> int | None:
        """The place that has these names, or had them before a rename or a merge."""
        return self._ids_along(project_id, place)[2]

    def as_now_named(self, project_id: int, place: Place) -> Place:
        """The place, which need not be on record, with any former name in it brought up to date."""
        region_id, element_id, place_id = self._ids_along(project_id, place)
        region, element, location = place.region, place.element, place.location
        if place_id and (stored := self.get(place_id)):
            now = stored.place
            region, element, location = now.region, now.element, now.location
        elif element_id:
            region, element = self._region_and_element(element_id)
        elif region_id:
            region = self.region(region_id).name
        renamed = Place(region, element, location, place.exclusion)
        return place if renamed.key == place.key else renamed

    def former_parents(self, place: Place) -> list[tuple[str, str]]:
        """Each region and element in which its location, or its element, is a former name."""
        query = """SELECT r.name, '' FROM former_names f JOIN regions r ON r.id = f.parent_id
                WHERE f.kind = 'elements' AND f.key = ?
            UNION SELECT r.name, e.name FROM former_names f JOIN elements e ON e.id = f.parent_id
                JOIN regions r ON r.id = e.region_id WHERE f.kind = 'places' AND f.key = ?"""
        return self._db.run(query, *place.key_in_region).fetchall()

    def add_former_names(self, project_id: int, place: Place, place_id: int) -> None:
        """Let those of its names that lead nowhere lead to this place, its element and region."""
        query = "SELECT region_id, element_id, id FROM places WHERE id = ?"
        owner_ids = self._db.run(query, place_id).fetchone()
        names = (place.region, place.element, place.location)
        parent_id = project_id
        for kind, key, name, owner_id in zip(_LEVELS, place.key, names, owner_ids, strict=True):
            found = self._called(kind, parent_id, key) if key else owner_id
            if found is None:
                FormerNameQueries(self._db).add(kind, parent_id, key, name, owner_id)
            parent_id = found or owner_id

    def find_or_add(self, project_id: int, place: Place, specimen: str = "") -> int:
        """A place keeps the spelling that it first came with. Former names lead to their owners."""
        region_id, element_id, place_id = self._ids_along(project_id, place)
        if place_id is None:
            region_id = region_id or self.find_or_add_region(project_id, place.region)
            element_id = element_id or self.find_or_add_element(region_id, place.element)
            # An element that has moved is in another region than the one named.
            region_id = self._db.value("SELECT region_id FROM elements WHERE id = ?", element_id)
            parents = {"region_id": region_id, "element_id": element_id}
            key = name_key(place.location)
            place_id = self._db.insert("places", **parents, location=place.location, key=key)
        if specimen:
            self._db.update("places", place_id, specimen=specimen)
        return place_id

    def find_or_add_region(self, project_id: int, name: str) -> int:
        """Under this very name, even if another region had it before."""
        return self._find_or_add("regions", project_id, region_key(name), name or UNNAMED_REGION)

    def find_or_add_element(self, region_id: int, name: str) -> int:
        """Under this very name, even if another element had it before."""
        return self._find_or_add("elements", region_id, name_key(name), name)

    def now_named(self, kind: Kind, parent_id: int, key: str) -> int | None:
        query = f"SELECT id FROM {kind} WHERE {PARENT[kind]} = ? AND key = ?"
        return self._db.value(query, parent_id, key)

    def exclude(self, place_id: int, reason: str) -> None:
        """An empty reason includes the place again."""
        self._db.insert("exclusions", place_id=place_id, reason=reason)
        self._db.update("places", place_id, exclusion_reason=reason)

    def was_excluded(self, place_id: int, reason: str) -> bool:
        query = "SELECT 1 FROM exclusions WHERE place_id = ? AND reason = ?"
        return bool(self._db.value(query, place_id, reason))

    def exclusions_at(self, place_id: int) -> list[str]:
        """Each reason for which it has been excluded."""
        query = "SELECT reason FROM exclusions WHERE place_id = ? AND reason != '' ORDER BY id"
        return [reason for (reason,) in self._db.run(query, place_id)]

    def exclusions(self, project_id: int) -> list[tuple[Place, str]]:
        """Each with its reason, which is empty where the place was included again."""
        query = """SELECT p.region, p.element, p.location, x.reason
            FROM exclusions x CROSS JOIN named_places p ON p.id = x.place_id
            WHERE p.project_id = ? ORDER BY x.id"""
        return [(Place(*names), why) for *names, why in self._db.run(query, project_id)]

    def _ids_along(self, project_id: int, place: Place) -> list[int | None]:
        """Its region, its element and itself, as far as they are on record."""
        ids: list[int | None] = []
        found: int | None = project_id
        for kind, key in zip(_LEVELS, place.key, strict=True):
            if found is not None:
                found = self._called(kind, found, key)
            ids.append(found)
        return ids

    def _called(self, kind: Kind, parent_id: int, key: str) -> int | None:
        """What has the name, or else had it."""
        former = FormerNameQueries(self._db)
        return self.now_named(kind, parent_id, key) or former.owner(kind, parent_id, key)

    def _find_or_add(self, kind: Kind, parent_id: int, key: str, name: str) -> int:
        if found := self.now_named(kind, parent_id, key):
            return found
        FormerNameQueries(self._db).take_into_use(kind, parent_id, key)
        return self._db.insert(kind, **{PARENT[kind]: parent_id}, key=key, name=name)
