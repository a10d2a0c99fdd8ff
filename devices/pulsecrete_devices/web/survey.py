"""The survey's page: the latest readings, hand entry, and a region's map and calibration."""

from typing import Any, NamedTuple

import numpy as np
from flask import Blueprint, redirect, render_template, request, url_for

from pulsecrete.arrays import Ints
from pulsecrete.assessment.answer import Assessment
from pulsecrete.assessment.findings import PlaceFinding
from pulsecrete.errors import InputError
from pulsecrete.tasks.pulse import Transmission
from pulsecrete_devices.station.intake import read_one
from pulsecrete_devices.station.regions import FetchedRegion, ShotFinding, regions_around
from pulsecrete_devices.web.context import holds_a_region, station
from pulsecrete_devices.web.rendering import region_address

pages = Blueprint("survey", __name__)

_LATEST = 8


class _Latest(NamedTuple):
    shot: ShotFinding
    of_place: PlaceFinding


class _Shown(NamedTuple):
    """A region, read in one way, with the ids that its links need."""

    address: str
    fetched: FetchedRegion
    answer: Assessment
    place_ids: Ints
    core_places: dict[int, int]
    defects: list[int]

    @classmethod
    def of(cls, fetched: FetchedRegion, kind: Transmission) -> "_Shown":
        answer = next(each for each in fetched.assessments if each.findings.kind == kind)
        return cls(
            region_address(fetched.stored.id, kind),
            fetched,
            answer,
            fetched.ids_of(answer.findings),
            {core.id: core.place_id for core in fetched.stored_cores},
            np.flatnonzero(answer.findings.possible_defect).tolist(),
        )


@pages.get("/")
@holds_a_region
def survey() -> str:
    with station().record.snapshot():
        return render_template("survey.html", task=station().form().task, **_latest(), **_region())


@pages.get("/parts/latest")
def latest() -> str:
    with station().record.snapshot():
        return render_template("latest.html", **_latest())


@pages.get("/parts/region")
@holds_a_region
def region() -> str:
    with station().record.snapshot():
        return render_template("region.html", **_region())


@pages.post("/readings")
def add_reading() -> Any:
    cells = {name: text for name, text in request.form.items() if text.strip()}
    key = cells.pop("key", None)
    reading = read_one(cells, station().form())
    if not reading.has_velocity:
        raise InputError(next(iter(reading.faults), "Give a path and a time, or a velocity."))
    keyed = reading._replace(keys=(f"page {key}",) if key else ())
    ((reading_id, _),) = station().add_readings([keyed], "page")
    readings = station().record.readings
    stored = readings.get(reading_id)
    if request.accept_mimetypes.best != "application/json":
        shown = region_address(stored.region_id, Transmission.of(stored.inputs))
        return redirect(url_for(".survey", region=shown), 303)
    # The same name in another region or element is another place, so say which it went to.
    place, count = stored.place, readings.count_at(stored.place_id)
    where = ", ".join(filter(None, (place.location, place.element, place.region)))
    which = f"shot {count} there" if count > 1 else "a new location"
    return {"stored": f"Stored at {where}: {which}."}


def _latest() -> dict[str, Any]:
    record = station().record
    state = record.projects.state()
    place_ids = {r.id: r.place_id for r in record.readings.latest(state.project_id, _LATEST)}
    regions = regions_around(record, set(place_ids.values())).values()
    shots = [shot for region in regions for shot in region.shots(place_ids)]
    shots.sort(key=lambda shot: shot.reading_id, reverse=True)
    rows = [_Latest(shot, shot.findings.at(shot.place_position)) for shot in shots]
    presentation = record.projects.current().settings.presentation
    return {"latest": rows, "revision": state.revision, "presentation": presentation}


def _region() -> dict[str, Any]:
    """The chosen region, or else the last. The others are only named, and never fetched."""
    record = station().record
    project = record.projects.current()
    choices = {
        region_address(stored.id, kind): (stored, kind)
        for stored in record.places.regions(project.id)
        for kind in record.readings.transmissions_in(stored.id)
    }
    view = None
    if choices:
        stored, kind = choices.get(request.args.get("region", "")) or [*choices.values()][-1]
        view = _Shown.of(FetchedRegion(record, stored), kind)
    return {
        "project": project,
        "regions": {key: _title(stored.name, kind) for key, (stored, kind) in choices.items()},
        "region": view,
        "by": "velocity_m_s" if request.args.get("by") == "velocity_m_s" else "strength_mpa",
    }


def _title(name: str, kind: Transmission) -> str:
    return name if kind == Transmission.DIRECT else f"{name}, {kind.label}"
