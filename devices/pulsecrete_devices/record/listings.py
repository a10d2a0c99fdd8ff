"""Queries that list projects, regions, elements and places, with counts of what each holds."""

from typing import NamedTuple

from pulsecrete.core.api import UNNAMED_REGION, Place, name_key
from pulsecrete_devices.record.connection import Queries

_READINGS = "(SELECT count(*) FROM readings WHERE place_id = p.id AND withdrawal_reason = '')"
_CORES = "(SELECT count(*) FROM cores WHERE place_id = p.id AND withdrawal_reason = '')"
_IN_PROJECT = "p.region_id IN (SELECT id FROM regions WHERE project_id = t.id)"


class PlaceGroup(NamedTuple):
    """A project, a region or an element. It is empty if it has no place in use."""

    id: int
    name: str
    places: int  # that have an active reading or core


class ListedPlace(NamedTuple):
    id: int
    readings: int  # not withdrawn, and nor are the cores
    cores: int
    place: Place


class ListingQueries(Queries):
    def projects(self) -> list[PlaceGroup]:
        return self._groups("projects", _IN_PROJECT, "t.merged_into IS NULL")

    def regions(self, project_id: int) -> list[PlaceGroup]:
        return self._groups("regions", "p.region_id = t.id", "t.project_id = ?", project_id)

    def elements(self, region_id: int) -> list[PlaceGroup]:
        return self._groups("elements", "p.element_id = t.id", "t.region_id = ?", region_id)

    def places(
        self, project_id: int, search: str, skipped: int, most: int, region_id: int | None = None
    ) -> list[ListedPlace]:
        """Those whose names hold each word of the search. A location of just that name leads."""
        words = name_key(search).replace("/", " ").replace(",", " ").split()
        names = "iif(r.key = '', ?, r.key) || ' ' || e.key || ' ' || p.key"
        tests = "".join(f" AND instr({names}, ?)" for _ in words)
        values = [value for word in words for value in (name_key(UNNAMED_REGION), word)]
        query = f"""SELECT p.id, {_READINGS}, {_CORES}, p.region, p.element, p.location, p.exclusion
            FROM (
                SELECT p.id, r.name AS region, e.name AS element, p.location,
                    p.exclusion_reason AS exclusion
                FROM regions r JOIN places p ON p.region_id = r.id
                JOIN elements e ON e.id = p.element_id
                WHERE r.project_id = ? AND r.id = coalesce(?, r.id){tests}
                ORDER BY p.key != ?, r.id, e.id, p.id LIMIT ? OFFSET ?
            ) p"""
        last_word = words[-1] if words else ""
        rows = self._db.run(query, project_id, region_id, *values, last_word, most, skipped)
        return [
            ListedPlace(id_, readings, cores, Place(*names))
            for id_, readings, cores, *names in rows
        ]

    def _groups(self, table: str, holds_place: str, test: str, *values: int) -> list[PlaceGroup]:
        in_use = f"SELECT count(*) FROM places p WHERE {holds_place} AND ({_READINGS} OR {_CORES})"
        query = f"SELECT id, name, ({in_use}), is_removed FROM {table} t WHERE {test} ORDER BY id"
        return [
            PlaceGroup(row_id, name, places)
            for row_id, name, places, is_removed in self._db.run(query, *values)
            if places or not is_removed
        ]
