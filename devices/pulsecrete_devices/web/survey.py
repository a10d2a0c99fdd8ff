"""The survey's page: a place's card, the latest places, and a region's map and calibration."""

import secrets
from typing import Any, NamedTuple

import numpy as np
from flask import Blueprint, g, render_template, request

from pulsecrete.core.api import Ints, Transmission, region_key
from pulsecrete.structures.api import Assessment, PlaceFinding
from pulsecrete_devices.record.places import StoredRegion
from pulsecrete_devices.station.regions import FetchedRegion, ShotFinding, regions_around
from pulsecrete_devices.web.card import IMPACTS, TIMES
from pulsecrete_devices.web.context import holds_a_few_places, holds_a_region, station
from pulsecrete_devices.web.rendering import region_address

pages = Blueprint("survey", __name__)

_LATEST_PLACES, _LATEST_READINGS = 8, 32
_ELEMENTS_LISTED = 200  # of each region, the newest
_MAPS = ("velocity_m_s", "rebound", "strength_mpa")

RegionChoices = dict[str, tuple[StoredRegion, Transmission]]  # by address


class _LatestPlace(NamedTuple):
    shot: ShotFinding
    of_place: PlaceFinding


class _RegionView(NamedTuple):
    """A region, read in one way, with the ids that its links need."""

    address: str
    fetched: FetchedRegion
    answer: Assessment
    place_ids: Ints
    core_places: dict[int, int]
    defects: list[int]

    @classmethod
    def of(cls, fetched: FetchedRegion, kind: Transmission) -> "_RegionView":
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
    return survey_page()


def survey_page(**more: Any) -> str:
    with station().record.snapshot():
        record = station().record
        last = record.readings.latest(g.project.id, 1)
        card = {
            "inputs": station().form().task.inputs,
            "TIMES": TIMES,
            "IMPACTS": IMPACTS,
            "key": secrets.token_hex(12),
            "identity": record.projects.identity(),
            "latest_region": last[0].place.region if last else "",  # whichever map is shown
        }
        return render_template("survey.html", **card, **_latest(), **_region(), **more)


@pages.get("/parts/latest")
@holds_a_few_places
def latest() -> str:
    with station().record.snapshot():
        return render_template("latest.html", **_latest())


@pages.get("/parts/region")
@holds_a_region
def region() -> str:
    with station().record.snapshot():
        return render_template("region.html", **_region())


def _latest() -> dict[str, Any]:
    record = station().record
    readings = record.readings.latest(g.project.id, _LATEST_READINGS)
    place_ids = list(dict.fromkeys(reading.place_id for reading in readings))[:_LATEST_PLACES]
    # By turn and not by id, so that a correction is no later than what it corrects.
    turns = {reading.id: reading.turn for reading in readings if reading.place_id in place_ids}
    regions = regions_around(record, place_ids).values()
    shots = [shot for region in regions for shot in region.shots(turns)]
    shots.sort(key=lambda shot: (shot.estimate.status == "refused", turns[shot.reading_id]))
    of_places = {shot.place_id: shot for shot in shots}  # a refused one, or else the last
    shown = [of_places[place_id] for place_id in place_ids if place_id in of_places]
    return {
        "latest": [_LatestPlace(shot, shot.findings.at(shot.place_position)) for shot in shown],
        "revision": record.projects.state().revision,
        "open_project": record.projects.current(),
    }


def _region() -> dict[str, Any]:
    """One region is fetched. The others are only named."""
    record = station().record
    choices = {
        region_address(stored.id, kind): (stored, kind)
        for stored in record.places.regions(g.project.id)
        for kind in record.readings.transmissions_in(stored.id) or _of_cores_alone(stored)
    }
    name = request.form.get("region", request.args.get("name"))
    view = None
    if address := _chosen(choices, name):
        stored, kind = choices[address]
        view = _RegionView.of(FetchedRegion(record, stored), kind)
    return {
        "regions": {key: (r.name, _title(r.name, kind)) for key, (r, kind) in choices.items()},
        "region": view,
        "region_name": view.fetched.stored.name if view else name or "",
        "by": by if (by := request.args.get("by")) in _MAPS else "",
        "names": [_names_in(stored) for stored in record.places.regions(g.project.id)],
    }


def _names_in(stored: StoredRegion) -> dict[str, Any]:
    elements = station().record.places.element_names(stored.id, _ELEMENTS_LISTED)
    listed = [{"id": element_id, "name": name} for element_id, name in elements]
    return {"id": stored.id, "name": stored.name, "elements": listed}


def _of_cores_alone(stored: StoredRegion) -> list[Transmission]:
    """A region with no readings has a page if it has cores."""
    return [findings.kind for findings in FetchedRegion(station().record, stored).findings]


def _chosen(choices: RegionChoices, name: str | None) -> str | None:
    """The one at the given address, or else of the given name, or else of the latest reading."""
    if (address := request.args.get("region")) in choices:
        return address
    if name is not None:
        keys = {address: region_key(stored.name) for address, (stored, _) in choices.items()}
        return next((address for address, key in keys.items() if key == region_key(name)), None)
    for reading in station().record.readings.latest(g.project.id, 1):
        own = [
            address for address, (stored, _) in choices.items() if stored.id == reading.region_id
        ]
        address = region_address(reading.region_id, Transmission.of(reading.inputs))
        return address if address in own else next(iter(own), None)  # as for rebound alone
    return next(iter(choices), None)


def _title(name: str, kind: Transmission) -> str:
    return name if kind == Transmission.DIRECT else f"{name}, {kind.label}"
