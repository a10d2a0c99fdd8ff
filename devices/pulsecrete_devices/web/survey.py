"""The survey's page: hand entry, the latest readings, and a region's map and calibration."""

import secrets
from typing import Any, NamedTuple

import numpy as np
from flask import Blueprint, g, render_template, request

from pulsecrete.core.api import Ints, Transmission, region_key
from pulsecrete.structures.api import Assessment, PlaceFinding
from pulsecrete_devices.record.places import StoredRegion
from pulsecrete_devices.station.regions import FetchedRegion, ShotFinding, regions_around
from pulsecrete_devices.web.context import holds_a_few_places, holds_a_region, station
from pulsecrete_devices.web.rendering import region_address

pages = Blueprint("survey", __name__)

_LATEST = 8
_READINGS = ("velocity_m_s", "rebound")  # that a map can show

Choices = dict[str, tuple[StoredRegion, Transmission]]  # by address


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
    return survey_page()


def survey_page(**more: Any) -> str:
    with station().record.snapshot():
        inputs = station().form().task.inputs
        shown = _latest() | _region()
        return render_template(
            "survey.html", inputs=inputs, key=secrets.token_hex(12), **shown, **more
        )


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
    place_ids = {r.id: r.place_id for r in record.readings.latest(g.project.id, _LATEST)}
    regions = regions_around(record, set(place_ids.values())).values()
    shots = [shot for region in regions for shot in region.shots(place_ids)]
    shots.sort(key=lambda shot: shot.reading_id, reverse=True)
    return {
        "latest": [_Latest(shot, shot.findings.at(shot.place_position)) for shot in shots],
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
    # The map is always of the region in the form's box, so that readings go where the crew looks.
    name = request.form.get("region", request.args.get("name"))
    view = None
    if address := _chosen(choices, name):
        stored, kind = choices[address]
        view = _Shown.of(FetchedRegion(record, stored), kind)
    return {
        "regions": {key: (r.name, _title(r.name, kind)) for key, (r, kind) in choices.items()},
        "region": view,
        "region_name": view.fetched.stored.name if view else name or "",
        "by": by if (by := request.args.get("by")) in _READINGS else "strength_mpa",
    }


def _of_cores_alone(stored: StoredRegion) -> list[Transmission]:
    """A region with no readings has a page if it has cores."""
    return [findings.kind for findings in FetchedRegion(station().record, stored).findings]


def _chosen(choices: Choices, name: str | None) -> str | None:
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
