"""Rename, merge and remove projects, regions, elements and places.

A name that another already has merges the two, if the user has agreed with `may_merge`.
"""

from pulsecrete.core.api import InputError, Place, cols, name_key, region_key
from pulsecrete.structures.api import refuse_too_many
from pulsecrete_devices.record.listings import PlaceGroup
from pulsecrete_devices.record.projects import Project
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.guards import guarding_calibrations, guarding_cores
from pulsecrete_devices.station.intake import checked_text, place_cells, required_text
from pulsecrete_devices.station.logbook import log_project, log_regions
from pulsecrete_devices.station.notes import WOULD_MERGE


def rename_project(
    station: Station, name: str, may_merge: bool = False, may_uncalibrate: bool = False
) -> None:
    record, name = station.record, required_text(name, "name")
    with record.changing():
        project, twin = station.project(), record.projects.now_named(name)
        if twin is None or twin.id == project.id:
            record.names.rename_project(project.id, name)
            return
        _confirm_merge("name", twin.name, may_merge)
        record.projects.describe(twin.id, _joined_details(twin, project))
        record.pictures.move(project.id, twin.id)
        refuse_too_many(each.size for each in record.pictures.of_project(twin.id))
        with guarding_calibrations(record, project.id, twin.id, is_agreed=may_uncalibrate):
            record.names.merge_project(project.id, twin.id)
            # It takes the model in service.
            record.projects.open(record.projects.state().project_id)
        log_project(record, twin.id)


def rename_region(station: Station, region_id: int, name: str, may_merge: bool = False) -> None:
    record, name = station.record, required_text(name, "name")
    with record.changing():
        project_id = station.project().id
        regions = record.listings.regions(project_id)
        _still_listed(regions, region_id)
        for other in regions:
            if other.id != region_id and region_key(other.name) == region_key(name):
                _confirm_merge("name", other.name, may_merge)
        new_id = record.names.move_region(region_id, project_id, name)
        if new_id != region_id:
            log_regions(record, new_id)


def rename_element(
    station: Station,
    region_id: int,
    element_id: int,
    name: str,
    region: str,
    may_merge: bool = False,
) -> None:
    """`region` may name another region than its own, to move it there."""
    record, name = station.record, checked_text(name, "name")
    with record.changing():
        project_id = station.project().id
        _still_listed(record.listings.regions(project_id), region_id)
        _still_listed(record.listings.elements(region_id), element_id)
        to_id = record.places.find_or_add_region(project_id, required_text(region, "region"))
        for other in record.listings.elements(to_id):
            if other.id != element_id and name_key(other.name) == name_key(name):
                _confirm_merge("name", other.name or region, may_merge)
        with guarding_cores(record, region_id, to_id):
            record.names.move_element(element_id, to_id, name)
        log_regions(record, region_id, to_id)


def rename_place(station: Station, place_id: int, to: Place, may_merge: bool = False) -> int:
    """Its readings and cores go with it. Returns the id that it then has."""
    record = station.record
    required_text(to.location, cols.LOCATION.name)
    for column, text in place_cells(to).items():
        checked_text(text, column)
    with record.changing():
        stored = station.place(place_id)
        region_id = record.places.find_or_add_region(stored.project_id, to.region)
        element_id = record.places.find_or_add_element(region_id, to.element)
        twin_id = record.places.now_named("places", element_id, name_key(to.location))
        if twin_id not in (None, place_id):
            _confirm_merge(cols.LOCATION.name, to.full_label, may_merge)
        with guarding_cores(record, stored.region_id, region_id):
            new_id = record.names.move_place(place_id, element_id, to.location)
        log_regions(record, stored.region_id, region_id)
    return new_id


def free_name(station: Station, former_id: int) -> None:
    """The next reading under this former name starts something new."""
    with station.record.changing():
        station.record.former_names.forget(former_id)


def remove_project(station: Station) -> None:
    record = station.record
    with record.changing():
        project_id = station.project().id
        _refuse_unless_empty(record.listings.projects(), project_id)
        if len(record.listings.projects()) == 1:
            raise InputError("This is the only project. Rename it instead.")
        _refuse_if_open(station)
        record.names.remove("projects", project_id)


def archive_project(station: Station, is_archived: bool) -> None:
    """An archived project keeps all that it has, and is listed apart."""
    with station.record.changing():
        if is_archived:
            _refuse_if_open(station)
        station.record.projects.archive(station.project().id, is_archived)


def _refuse_if_open(station: Station) -> None:
    if station.project().id == station.record.projects.state().project_id:
        raise InputError("Instruments send their readings here. Send them elsewhere first.")


def remove_region(station: Station, region_id: int) -> None:
    record = station.record
    with record.changing():
        _refuse_unless_empty(record.listings.regions(station.project().id), region_id)
        record.names.remove("regions", region_id)


def remove_element(station: Station, region_id: int, element_id: int) -> None:
    record = station.record
    with record.changing():
        _still_listed(record.listings.regions(station.project().id), region_id)
        _refuse_unless_empty(record.listings.elements(region_id), element_id)
        record.names.remove("elements", element_id)


def _still_listed(groups: list[PlaceGroup], wanted_id: int) -> PlaceGroup:
    for group in groups:
        if group.id == wanted_id:
            return group
    raise InputError("It has meanwhile been moved, merged or removed.")


def _refuse_unless_empty(groups: list[PlaceGroup], wanted_id: int) -> None:
    if _still_listed(groups, wanted_id).places:
        raise InputError("It still has readings or cores. Merge it with another instead.")


def _confirm_merge(column: str, name: str, may_merge: bool) -> None:
    if not may_merge:
        raise InputError(WOULD_MERGE(column, name))


def _joined_details(first: Project, second: Project) -> dict[str, str]:
    """Where the two differ, both texts are kept."""
    joined = {}
    for name in first.details | second.details:
        texts = (first.details.get(name), second.details.get(name))
        joined[name] = "\n".join(dict.fromkeys(filter(None, texts)))
    return joined
