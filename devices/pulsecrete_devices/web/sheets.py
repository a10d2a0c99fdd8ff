"""The page that takes a survey's sheet and a laboratory's into the record."""

from typing import Any

from flask import Blueprint, render_template, request

from pulsecrete.core.api import InputError
from pulsecrete.sheets.api import ReadSheet
from pulsecrete.structures.api import core_form
from pulsecrete_devices.station.importing import import_sheets
from pulsecrete_devices.web.column_step import ColumnStep
from pulsecrete_devices.web.context import holds_a_region, station
from pulsecrete_devices.web.rendering import project_voice
from pulsecrete_devices.web.scratch import KeptFile, in_users_names, scratch

pages = Blueprint("sheets", __name__)


@pages.get("/import")
def form() -> str:
    return render_template("import.html", steps={})


@pages.post("/import")
@holds_a_region
def take_in() -> Any:
    """The button "check" reads the sheets and remembers the answers, and stores no row."""
    steps: dict[str, ColumnStep] = {}
    try:
        forms = {"survey": station().form(), "cores": core_form(station().task(), has_survey=True)}
        for name, sheet_form in forms.items():
            if file := _file(name):
                steps[name] = ColumnStep(file, sheet_form)
        if not steps:
            raise InputError("Choose a survey's sheet, a sheet of cores, or both.")
        sheets = {name: read for name, step in steps.items() if (read := step.read())}
        if len(sheets) < len(steps):
            return render_template("import.html", steps=steps), 400
        said = [
            sentence for sheet in sheets.values() for sentence in sheet.account(project_voice())
        ]
        stored = "" if "check" in request.form else _import(sheets, steps)
    except InputError as error:
        problem = _in_users_names(error.words(project_voice()), steps)
        return render_template("import.html", steps=steps, problem=problem), 400
    said = [_in_users_names(sentence, steps) for sentence in said]
    stored = _in_users_names(stored, steps)
    return render_template("import.html", steps=steps, said=said, stored=stored, is_read=True)


def _in_users_names(sentence: str, steps: dict[str, ColumnStep]) -> str:
    return in_users_names(sentence, [step.file for step in steps.values()])


def _file(name: str) -> KeptFile | None:
    """A new upload, or else the one of a refused form, which a browser cannot fill in again."""
    if upload := request.files.get(name):
        return scratch().keep(upload)
    token = request.form.get(f"kept_{name}")
    file = scratch().get(token) if token else None
    if token and file is None:
        raise InputError("The files are no longer kept. Choose them again.")
    return file


def _import(sheets: dict[str, ReadSheet], steps: dict[str, ColumnStep]) -> str:
    basis = request.form.get("basis") or None
    name = steps["survey"].file.name if "survey" in steps else None
    imported = import_sheets(
        station(), sheets.get("survey"), sheets.get("cores"), basis, file_name=name
    )
    return imported.sentence()
