"""A project's own page, its report and its exports."""

from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, send_file, url_for

from pulsecrete.core.api import RULES, UNITS, Scale
from pulsecrete.structures.api import CODES, GRADE_TABLES
from pulsecrete_devices.station.exports import TABLES, export_table
from pulsecrete_devices.station.project_form import project_fields, save_project
from pulsecrete_devices.station.reporting import project_report
from pulsecrete_devices.web.context import holds_a_region, station
from pulsecrete_devices.web.forms import changes_record, fields_under, typed_fields
from pulsecrete_devices.web.scratch import scratch

pages = Blueprint("project", __name__)

_SHOWN = "shown:"  # prefix of the hidden field that holds a field's initial value


@pages.get("/project")
def project() -> str:
    record = station().record
    return render_template(
        "project.html",
        fields=project_fields(record, g.project),
        model=record.projects.model(g.project.model_id),
        tables=TABLES,
        regions=record.listings.regions(g.project.id),
        choices={
            "unit": {unit: _units_with(Scale(unit)) for unit in UNITS},
            "output_basis": {"": "a cylinder, or 2:1 core", "cube": "a cube"},
            "grades": {"": "none"} | {name: table.title for name, table in GRADE_TABLES.items()},
            "rule": {"": "the code of practice"}
            | {name: rule.standard for name, rule in RULES.items()},
            "code": {name: code.title for name, code in CODES.items()},
        },
    )


def _units_with(scale: Scale) -> str:
    return ", ".join(scale.unit_for(unit).symbol for unit in ("MPa", "mm", "m/s"))


@pages.post("/project")
@changes_record(project)
def save() -> Any:
    typed, shown = typed_fields(), fields_under(_SHOWN)
    unticked = dict.fromkeys(shown, "")  # a browser sends nothing for those
    save_project(station(), unticked | typed, shown, "uncalibrate" in request.form)
    return redirect(url_for(".project", saved=1), 303)


@pages.get("/report")
@holds_a_region
def report() -> str:
    presentation, way_back = g.project.settings.presentation, url_for("survey.survey")
    return project_report(station().record, g.project, presentation, way_back)


@pages.get("/export/<table>.<any(csv, xlsx):ending>")
@holds_a_region
def export(table: str, ending: str) -> Any:
    if table not in TABLES:
        abort(404)
    file = scratch().new(f"{table}.{ending}")
    export_table(station().record, table, g.project, file.path)
    name = " ".join([*g.project.name.split(), file.name])
    return send_file(file.path, as_attachment=True, download_name=name)
