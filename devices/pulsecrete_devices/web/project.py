"""The project's page, and its report."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for

from pulsecrete.output.scale import UNITS
from pulsecrete.report.settings import DEFAULT_TITLE, DETAILS, Presentation
from pulsecrete.standards.codes import CODES
from pulsecrete.standards.conversion import RULES
from pulsecrete.standards.grades import GRADE_TABLES
from pulsecrete_devices.record.projects import Settings
from pulsecrete_devices.station.exports import TABLES
from pulsecrete_devices.station.reporting import project_report
from pulsecrete_devices.web.context import holds_a_region, station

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
        regions=station().record.places.regions(projects.current().id),
        choices={
            "unit": {unit: unit for unit in UNITS},
            "output_basis": {"": "a cylinder, or 2:1 core", "cube": "a cube"},
            "grades": {name: table.title for name, table in GRADE_TABLES.items()},
            "rule": {name: rule.standard for name, rule in RULES.items()},
            "code": {name: code.title for name, code in CODES.items()},
        },
    )


@pages.post("/project")
@holds_a_region
def change_project() -> Any:
    if "open" in request.form:
        station().open_project(request.form["open"])
    else:
        station().describe_project({name: request.form.get(name, "") for name in DETAILS})
    return redirect(url_for(".project", saved=1), 303)


@pages.post("/project/settings")
@holds_a_region
def change_settings() -> Any:
    form = request.form
    title = form["title"].strip() or DEFAULT_TITLE
    presentation = Presentation(title, form["unit"], form["output_basis"] or None, form["grades"])
    settings = Settings(form["rule"], form["code"], presentation)
    station().set_up_project(settings, form.getlist("small", int))
    return redirect(url_for(".project", saved=1), 303)


@pages.get("/report")
@holds_a_region
def report() -> str:
    record = station().record
    project = record.projects.current()
    return project_report(record, project, project.settings.presentation, way_back="/")
