"""The list of places, and a place's page: its value, readings, cores, name and exclusion."""

from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, url_for

from pulsecrete.core.api import UNPLACED, Place, Transmission, region_key
from pulsecrete.structures.api import core_form, transmission_of
from pulsecrete_devices.record.places import StoredRegion
from pulsecrete_devices.record.readings import SUPERSEDED
from pulsecrete_devices.station import corrections
from pulsecrete_devices.station.intake import cells_to_correct
from pulsecrete_devices.station.regions import fetch_region, regions_around
from pulsecrete_devices.station.renaming import rename_place
from pulsecrete_devices.web.context import (
    ID,
    count_in_address,
    holds_a_few_places,
    holds_a_region,
    station,
)
from pulsecrete_devices.web.forms import changes_record, settled_numbers, shown_cells, typed_fields
from pulsecrete_devices.web.rendering import region_address

pages = Blueprint("places", __name__, url_prefix="/locations")

_PLACE = f"/<{ID}:place_id>"
_READING = f"{_PLACE}/readings/<{ID}:reading_id>"
_PLACES_LISTED = 100
_SHOTS_LISTED = 50


@pages.get("")
@holds_a_few_places
def listing() -> str:
    return _listing()


@pages.post("/unplaced")
@changes_record(lambda: _listing())
def unplaced_cores() -> Any:
    typed = typed_fields()
    place_id = station().place_for_cores(typed.get("region", ""), typed.get("element", ""))
    return redirect(url_for(".place", place_id=place_id, _anchor="core"), 303)


def _listing() -> str:
    record, search = station().record, request.args.get("search", "")[:200]
    skipped = count_in_address("start")
    with record.snapshot():
        within = _named_region()
        listed = record.listings.places(
            g.project.id, search, skipped, _PLACES_LISTED + 1, within.id if within else None
        )
        shown = listed[:_PLACES_LISTED]
        regions = regions_around(record, [each.id for each in shown]).values()
        values = {
            each.id: [found for region in regions for found in region.at_place(each.id)]
            for each in shown
        }
        return render_template(
            "places.html",
            search=search,
            region=within,
            listed=shown,
            values=values,
            bases={(r.stored.name, f.kind): f.basis for r in regions for f in r.findings},
            next_from=skipped + len(shown) if len(listed) > len(shown) else None,
        )


def _named_region() -> StoredRegion | None:
    """The one region whose places are asked for, if any."""
    name, places = request.args.get("region"), station().record.places
    if name is None:
        return None
    key = places.as_now_named(g.project.id, Place(name, UNPLACED, UNPLACED)).key[0]
    regions = (each for each in places.regions(g.project.id) if region_key(each.name) == key)
    return next(regions, None) or abort(404, "The project has no such region.")


def _page(place_id: int, **_: int) -> str:
    record, skipped = station().record, count_in_address("start")
    with record.snapshot():
        stored = record.places.get(place_id) or abort(404)
        region = fetch_region(record, stored.region_id)
        listed = record.readings.at_place(place_id, _SHOTS_LISTED + 1, skipped)
        readings, form = listed[:_SHOTS_LISTED], station().form()
        return render_template(
            "location.html",
            stored=stored,
            bases={findings.kind: findings.basis for findings in region.findings},
            values=region.at_place(place_id),
            readings=readings,
            next_from=skipped + len(readings) if len(listed) > len(readings) else None,
            cores=record.cores.at_place(place_id),
            superseded=SUPERSEDED,
            exclusions=record.places.exclusions_at(place_id),
            columns={column.name: column for column in form.columns},
            inputs=form.task.inputs,
            cells={
                reading.id: shown_cells(cells_to_correct(reading, form), form.columns)
                for reading in readings
            },
            map_address=_map_of(place_id),
        )


@pages.get(_PLACE)
@holds_a_region
def place(place_id: int) -> str:
    return _page(place_id)


@pages.post(f"{_PLACE}/cores")
@changes_record(_page)
def add_core(place_id: int) -> Any:
    columns = core_form(station().model().task, has_survey=True).columns
    station().add_core(place_id, settled_numbers(typed_fields(), columns))
    address = url_for(
        "survey.survey", region=_map_of(place_id), cored=place_id, _anchor="calibration"
    )
    return redirect(address, 303)


@pages.post(f"{_PLACE}/cores/<{ID}:core_id>/restore")
@changes_record(_page)
def restore_core(place_id: int, core_id: int) -> Any:
    station().restore_core(core_id)
    return _back_to(place_id)


@pages.post(f"{_PLACE}/cores/<{ID}:core_id>")
@changes_record(_page)
def withdraw_core(place_id: int, core_id: int) -> Any:
    station().withdraw_core(core_id, request.form.get("reason", ""))
    return _back_to(place_id)


@pages.post(f"{_PLACE}/exclusion")
@changes_record(_page)
def exclude(place_id: int) -> Any:
    station().exclude(place_id, request.form.get("reason"))
    return _back_to(place_id)


@pages.post(f"{_PLACE}/name")
@changes_record(_page)
def rename(place_id: int) -> Any:
    typed = typed_fields()
    to = Place(*(typed.get(name, "") for name in ("region", "element", "location")))
    return _back_to(rename_place(station(), place_id, to, may_merge="merge" in typed))


@pages.post(_READING)
@changes_record(_page)
def correct_reading(place_id: int, reading_id: int) -> Any:
    reason = request.form.get("reason", "")
    if "withdraw" in request.form:
        corrections.withdraw_reading(station(), reading_id, reason)
        return _back_to(place_id)
    form = station().form()
    offered = cells_to_correct(station().record.readings.get(reading_id), form)
    shown = shown_cells(offered, form.columns)
    # A number that is left as we wrote it has our decimal point, whatever mark the user types.
    cells = {
        name: offered[name] if shown.get(name) == text else text
        for name, text in typed_fields("reason").items()
    }
    settled = settled_numbers(cells, form.columns)
    return _back_to(corrections.correct_reading(station(), reading_id, settled, reason))


@pages.post(f"{_READING}/restore")
@changes_record(_page)
def restore_reading(place_id: int, reading_id: int) -> Any:
    corrections.restore_reading(station(), reading_id)
    return _back_to(place_id)


def _back_to(place_id: int) -> Any:
    return redirect(url_for(".place", place_id=place_id, saved=1), 303)


def _map_of(place_id: int) -> str:
    """The address of the map that shows the place: for its best kind of active reading."""
    readings = station().record.readings.at_place(place_id, _SHOTS_LISTED)
    active = [transmission_of(each.inputs) for each in readings if not each.withdrawal_reason]
    kinds = [kind for kind in active if kind is not None]
    region_id = station().place(place_id).region_id
    return region_address(region_id, min(kinds, default=Transmission.DIRECT))
