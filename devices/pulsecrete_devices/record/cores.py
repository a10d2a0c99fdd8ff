"""Queries on cores."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from pulsecrete.core.api import Place, Specimen, name_key
from pulsecrete_devices.record.connection import Queries
from pulsecrete_devices.record.readings import SUPERSEDED

_SELECT = """SELECT c.id, c.place_id, p.region_id, c.basis, c.last_turn, c.withdrawal_reason,
        c.stated, c.measured_mpa, c.length_mm, c.diameter_mm, c.laboratory_number, c.remarks,
        c.factor, p.region, p.element, p.location, p.exclusion_reason
    FROM cores c CROSS JOIN named_places p ON p.id = c.place_id"""


class StoredCore(NamedTuple):
    id: int
    place_id: int
    region_id: int
    basis: str | None
    last_turn: int  # it pairs with its place's readings up to this turn
    withdrawal_reason: str
    stated: dict[str, float]
    specimen: Specimen
    place: Place

    def is_same(self, other: Specimen) -> bool:
        """Whether one from its place is this core. Either may lack the number or the factor."""
        own = self.specimen
        numbers = {name_key(each.laboratory_number) for each in (own, other)} - {""}
        sizes = {(each.measured_mpa, each.length_mm, each.diameter_mm) for each in (own, other)}
        factors = {own.factor, other.factor} - {None}
        return max(len(sizes), len(numbers), len(factors)) == 1


class CoreQueries(Queries):
    """The lists leave out a core that a revision of its sheet has replaced or removed."""

    def get(self, core_id: int) -> StoredCore | None:
        return next(iter(self._select("c.id = ?", core_id)), None)

    def at_place(self, place_id: int) -> list[StoredCore]:
        """Withdrawn ones too."""
        return self._listed("c.place_id = ?", place_id)

    def of_project(self, project_id: int) -> list[StoredCore]:
        """Withdrawn ones too."""
        return self._listed("p.project_id = ?", project_id)

    def in_region(self, region_id: int) -> list[StoredCore]:
        """Withdrawn ones too."""
        return self._listed("p.region_id = ?", region_id)

    def counted_twin(self, place_id: int, specimen: Specimen) -> StoredCore | None:
        """The same core, if it is on record at that place and not withdrawn."""
        counted = (core for core in self.at_place(place_id) if not core.withdrawal_reason)
        return next((core for core in counted if core.is_same(specimen)), None)

    def add(
        self,
        place_id: int,
        specimen: Specimen,
        stated: Mapping[str, float],
        last_turn: int,
        basis: str | None = None,
    ) -> int:
        return self._db.insert(
            "cores",
            place_id=place_id,
            measured_mpa=specimen.measured_mpa,
            length_mm=specimen.length_mm,
            diameter_mm=specimen.diameter_mm,
            laboratory_number=specimen.laboratory_number,
            remarks=specimen.remarks,
            factor=specimen.factor,
            basis=basis,
            stated=json.dumps(stated),
            last_turn=last_turn,
        )

    def complete(self, core: StoredCore, given: Specimen) -> bool:
        """Fill in a number or a factor that it lacked. Returns whether it lacked one."""
        own = core.specimen
        number = own.laboratory_number or given.laboratory_number
        factor = own.factor or given.factor
        self._db.update("cores", core.id, laboratory_number=number, factor=factor)
        return (number, factor) != (own.laboratory_number, own.factor)

    def withdraw(self, core_id: int, reason: str) -> None:
        self._db.update("cores", core_id, withdrawal_reason=reason)

    def _listed(self, test: str, value: int) -> list[StoredCore]:
        return [core for core in self._select(test, value) if core.withdrawal_reason != SUPERSEDED]

    def _select(self, test: str, value: int) -> list[StoredCore]:
        return list(map(_core, self._db.run(f"{_SELECT} WHERE {test} ORDER BY c.id", value)))


def _core(row: tuple[Any, ...]) -> StoredCore:
    *of_core, region, element, location, exclusion = row
    *plain, stated, measured_mpa, length_mm, diameter_mm, number, remarks, factor = of_core
    place = Place(region, element, location, exclusion)
    specimen = Specimen(place.label, measured_mpa, length_mm, diameter_mm, number, remarks, factor)
    return StoredCore._make((*plain, json.loads(stated), specimen, place))
