"""A place's page: its value, its readings, its cores and its exclusion."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for

from pulsecrete.tasks.pulse import Transmission
from pulsecrete_devices.station.intake import cells_to_correct
from pulsecrete_devices.station.regions import FetchedRegion
from pulsecrete_devices.web.context import holds_a_region, station
from pulsecrete_devices.web.rendering import region_address

_ID = "int(max=999999999999)"
_SHOTS_SHOWN = 100

pages = Blueprint("places", __name__, url_prefix=f"/locations/<{_ID}:place_id>")


@pages.get("")
@holds_a_region
def place(place_id: int) -> str:
    record = station().record
    with record.snapshot():
        stored = record.places.get(place_id) or abort(404)
        region = FetchedRegion(record, record.places.region(stored.region_id))
        readings = record.readings.at_place(place_id, _SHOTS_SHOWN)
        form = station().form()
        return render_template(
            "location.html",
            stored=stored,
            presentation=region.project.settings.presentation,
            basis=region.findings[0].basis if region.findings else "cylinder",
            values=region.at_place(place_id),
            readings=readings,
            cores=record.cores.at_place(place_id),
            cells={reading.id: cells_to_correct(reading, form) for reading in readings},
            region=_region_of(place_id),
        )


@pages.post("/cores")
@holds_a_region
def add_core(place_id: int) -> Any:
    station().add_core(place_id, request.form)
    region = _region_of(place_id)
    return redirect(url_for("survey.survey", region=region, _anchor="calibration"), 303)


@pages.post("/exclusion")
def exclude(place_id: int) -> Any:
    station().exclude(place_id, request.form.get("reason"))
    return _back_to(place_id)


@pages.post(f"/readings/<{_ID}:reading_id>")
@holds_a_region
def correct_reading(place_id: int, reading_id: int) -> Any:
    form = request.form
    cells = {name.removeprefix("cell:"): form[name] for name in form if name.startswith("cell:")}
    station().correct_reading(reading_id, None if "withdraw" in form else cells, form["reason"])
    return _back_to(place_id)


@pages.post(f"/cores/<{_ID}:core_id>")
@holds_a_region
def withdraw_core(place_id: int, core_id: int) -> Any:
    station().withdraw_core(core_id, request.form["reason"])
    return _back_to(place_id)


def _back_to(place_id: int) -> Any:
    return redirect(url_for(".place", place_id=place_id), 303)


def _region_of(place_id: int) -> str:
    """The map on which the place's first reading stands."""
    first = station().record.readings.at_place(place_id, _SHOTS_SHOWN)[-1]
    return region_address(first.region_id, Transmission.of(first.inputs))
