"""The survey's pages: readings, the map, locations, cores, the project and its report."""

import threading
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for

from pulsecrete.errors import InputError
from pulsecrete.tasks import VELOCITY
from pulsecrete_devices.estimator import Estimator
from pulsecrete_devices.intake import cells_to_correct, read_shot
from pulsecrete_devices.record.exports import TABLES
from pulsecrete_devices.report import render_report
from pulsecrete_devices.survey import DETAILS, project_of, regions_of
from pulsecrete_devices.web.context import station

pages = Blueprint("survey", __name__)

_LATEST = 8
_SHOTS_SHOWN = 100
_ID = "int(max=999999999999)"
_surveying = threading.Lock()  # one whole region in memory at a time


@pages.get("/")
def survey() -> str:
    with _surveying, station().record.snapshot():
        return render_template("survey.html", task=station().task(), **_latest(), **_region())


@pages.get("/parts/latest")
def latest() -> str:
    with station().record.snapshot():
        return render_template("latest.html", **_latest())


@pages.get("/parts/region")
def region() -> str:
    with _surveying, station().record.snapshot():
        return render_template("region.html", **_region())


@pages.post("/readings")
def add_reading() -> Any:
    cells = _filled(request.form)
    key = cells.pop("key", None)
    shot = read_shot(cells, station().task())
    if VELOCITY.name not in shot.inputs:
        raise InputError(shot.fault or "Give a path and a time, or a velocity.")
    keyed = shot._replace(keys=(f"page {key}",) if key else ())
    ((reading_id, _),) = station().add_readings([keyed], "page")
    query = """SELECT p.*, (SELECT count(*) FROM readings
            WHERE location_id = p.id AND withdrawal_reason = '') AS standing
        FROM places p WHERE id = (SELECT location_id FROM readings WHERE id = ?)"""
    place = station().record.row(query, reading_id)
    if request.accept_mimetypes.best != "application/json":
        shown = f"{place['region_id']}-{place['transmission']}"
        return redirect(url_for(".survey", region=shown), 303)
    # The same name in another region or element is another location, so say which it went to.
    where = ", ".join(filter(None, (place["name"], place["element"], place["region"])))
    which = f"shot {place['standing']} there" if place["standing"] > 1 else "a new location"
    return {"stored": f"Stored at {where}: {which}."}


@pages.get(f"/locations/<{_ID}:location_id>")
def location(location_id: int) -> str:
    record = station().record
    with record.snapshot():
        place = record.row("SELECT * FROM places WHERE id = ?", location_id) or abort(404)
        query = "SELECT * FROM shots WHERE location_id = ? ORDER BY id DESC LIMIT ?"
        shots = record.rows(query, location_id, _SHOTS_SHOWN).fetchall()
        cores = record.rows("SELECT * FROM cores WHERE location_id = ?", location_id).fetchall()
        task = station().task()
    cells = {shot["id"]: cells_to_correct(shot, task) for shot in shots}
    return render_template("location.html", place=place, shots=shots, cores=cores, cells=cells)


@pages.post(f"/locations/<{_ID}:location_id>/cores")
def add_core(location_id: int) -> Any:
    station().add_core(location_id, request.form)
    place = station().record.row("SELECT * FROM locations WHERE id = ?", location_id)
    key = f"{place['region_id']}-{place['transmission']}"
    return redirect(url_for(".survey", region=key, _anchor="calibration"), 303)


@pages.post(f"/locations/<{_ID}:location_id>/exclusion")
def exclude(location_id: int) -> Any:
    station().exclude(location_id, request.form.get("reason"))
    return redirect(url_for(".location", location_id=location_id), 303)


@pages.post(f"/locations/<{_ID}:location_id>/readings/<{_ID}:reading_id>")
def correct_reading(location_id: int, reading_id: int) -> Any:
    cells = {name[5:]: text for name, text in request.form.items() if name.startswith("cell:")}
    withdrawn = "withdraw" in request.form
    station().correct_reading(reading_id, None if withdrawn else cells, request.form["reason"])
    return redirect(url_for(".location", location_id=location_id), 303)


@pages.post(f"/locations/<{_ID}:location_id>/cores/<{_ID}:core_id>")
def withdraw_core(location_id: int, core_id: int) -> Any:
    station().withdraw_core(core_id, request.form["reason"])
    return redirect(url_for(".location", location_id=location_id), 303)


@pages.get("/project")
def project() -> str:
    record = station().record
    return render_template(
        "project.html",
        project=project_of(record, record.state()["project_id"]),
        projects=record.rows("SELECT name FROM projects").fetchall(),
        estimator=Estimator(record),
        tables=TABLES,
    )


@pages.post("/project")
def change_project() -> Any:
    if "open" in request.form:
        station().open_project(request.form["open"])
    else:
        station().describe_project({name: request.form.get(name, "") for name in DETAILS})
    return redirect(url_for(".project", saved=1), 303)


@pages.get("/report")
def report() -> str:
    record = station().record
    with _surveying, record.snapshot():
        return render_report(record, record.state()["project_id"])


def _filled(form: Any) -> dict[str, str]:
    return {name: text for name, text in form.items() if text.strip()}


def _latest() -> dict[str, Any]:
    record = station().record
    state = record.state()
    query = """SELECT s.*, p.strength_mpa AS now_mpa, p.lower_mpa AS now_lower,
            p.upper_mpa AS now_upper, p.status AS now_status, p.reason AS now_reason,
            p.possible_defect, p.shots
        FROM shots s CROSS JOIN places p ON p.id = s.location_id
        WHERE s.project_id = ? AND s.withdrawal_reason = '' ORDER BY s.id DESC LIMIT ?"""
    shots = record.rows(query, state["project_id"], _LATEST).fetchall()
    return {"shots": shots, "revision": state["revision"]}


def _region() -> dict[str, Any]:
    record = station().record
    project_id = record.state()["project_id"]
    regions = regions_of(record, project_id)
    chosen = next((r for r in regions if r.key == request.args.get("region")), None)
    return {
        "project": project_of(record, project_id),
        "regions": regions,
        "region": chosen or (regions[-1] if regions else None),
        "by": "velocity_m_s" if request.args.get("by") == "velocity_m_s" else "strength_mpa",
    }
