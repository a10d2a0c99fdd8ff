"""The list of projects, and the page that renames, merges and removes regions and elements."""

from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for

from pulsecrete.core.api import name_key
from pulsecrete_devices.station import renaming
from pulsecrete_devices.web.context import ID, station
from pulsecrete_devices.web.forms import changes_record

pages = Blueprint("names", __name__)

_REGION = f"/regions/<{ID}:region_id>"
_ELEMENTS_LISTED = 200  # of a region; a search reaches the others


@pages.get("/projects")
def projects() -> str:
    record = station().record
    listed, open_id = record.listings.projects(), record.projects.state().project_id
    archived = record.projects.archived_ids()
    return render_template("projects.html", listed=listed, open_id=open_id, archived=archived)


@pages.post("/projects")
@changes_record(projects)
def start_project() -> Any:
    station().open_project(request.form.get("name", ""), "uncalibrate" in request.form)
    return redirect(url_for("survey.survey", project=station().record.projects.current().id), 303)


@pages.post("/projects/open")
@changes_record(projects)
def open_project() -> Any:
    station().open_project(g.project.name, "uncalibrate" in request.form)
    return redirect(url_for(".projects", saved=1), 303)


@pages.post("/projects/archive")
@changes_record(projects)
def archive_project() -> Any:
    renaming.archive_project(station(), "bring_back" not in request.form)
    return redirect(url_for(".projects", saved=1), 303)


@pages.post("/projects/name")
@changes_record(projects)
def rename_project() -> Any:
    if "remove" in request.form:
        renaming.remove_project(station())
        open_id = station().record.projects.state().project_id
        return redirect(url_for(".projects", project=open_id, saved=1), 303)
    may_uncalibrate = "uncalibrate" in request.form  # that is asked once the merge is agreed
    may_merge = may_uncalibrate or "merge" in request.form
    renaming.rename_project(station(), request.form.get("name", ""), may_merge, may_uncalibrate)
    return redirect(url_for(".projects", project=station().project().id, saved=1), 303)


@pages.post(f"/former-names/<{ID}:former_id>")
@changes_record(lambda former_id: projects())
def free_name(former_id: int) -> Any:
    renaming.free_name(station(), former_id)
    if place_id := request.args.get("place", type=int):
        return redirect(url_for("places.place", place_id=place_id, saved=1), 303)
    return redirect(url_for(".regions" if "regions" in request.args else ".projects", saved=1), 303)


@pages.get("/regions")
def regions(**_: int) -> str:
    listings, search = station().record.listings, request.args.get("search", "")
    listed = []
    for region in listings.regions(g.project.id):
        found = [e for e in listings.elements(region.id) if name_key(search) in name_key(e.name)]
        listed.append((region, found[:_ELEMENTS_LISTED], len(found[_ELEMENTS_LISTED:])))
    is_cut_short = any(not_listed for _, _, not_listed in listed)
    return render_template("regions.html", listed=listed, search=search, is_cut_short=is_cut_short)


@pages.post(_REGION)
@changes_record(regions)
def rename_region(region_id: int) -> Any:
    form = request.form
    if "remove" in form:
        renaming.remove_region(station(), region_id)
    else:
        renaming.rename_region(station(), region_id, form.get("name", ""), "merge" in form)
    return redirect(url_for(".regions", saved=1), 303)


@pages.post(f"{_REGION}/elements/<{ID}:element_id>")
@changes_record(regions)
def rename_element(region_id: int, element_id: int) -> Any:
    form = request.form
    if "remove" in form:
        renaming.remove_element(station(), region_id, element_id)
    else:
        name, region = form.get("name", ""), form.get("region", "")
        renaming.rename_element(station(), region_id, element_id, name, region, "merge" in form)
    return redirect(url_for(".regions", saved=1), 303)
