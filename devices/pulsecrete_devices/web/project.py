"""The project's page, and its report."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for

from pulsecrete_devices.station.exports import TABLES
from pulsecrete_devices.web.context import holds_a_region, station
from pulsecrete_devices.web.rendering import DETAILS
from pulsecrete_devices.web.report import render_report

pages = Blueprint("project", __name__)


@pages.get("/project")
def project() -> str:
    projects = station().record.projects
    return render_template(
        "project.html",
        project=projects.current(),
        projects=projects.all(),
        model=projects.model(None),
        tables=TABLES,
    )


@pages.post("/project")
@holds_a_region
def change_project() -> Any:
    if "open" in request.form:
        station().open_project(request.form["open"])
    else:
        station().describe_project({name: request.form.get(name, "") for name in DETAILS})
    return redirect(url_for(".project", saved=1), 303)


@pages.get("/report")
@holds_a_region
def report() -> str:
    record = station().record
    with record.snapshot():
        return render_report(record, record.projects.current())
