"""The page that takes a survey's sheet and a laboratory's into the record, and undoes that."""

from typing import Any

from flask import Blueprint, render_template, request

from pulsecrete.core.api import InputError
from pulsecrete.sheets.api import ReadSheet
from pulsecrete.structures.api import core_form
from pulsecrete_devices.record.sources import SheetKind
from pulsecrete_devices.station.importing import (
    GivenSheet,
    Import,
    UnconfirmedError,
    import_sheets,
    undo_import,
)
from pulsecrete_devices.station.recognising import NEW_SHEET, UnclearSourceError
from pulsecrete_devices.web.column_step import ColumnStep
from pulsecrete_devices.web.context import ID, count_in_address, holds_a_region, station
from pulsecrete_devices.web.rendering import project_voice
from pulsecrete_devices.web.scratch import KeptFile, in_users_names, scratch

pages = Blueprint("sheets", __name__)
_KINDS: dict[str, SheetKind] = {"survey": "readings", "cores": "cores"}
_LISTED_IMPORTS = 10


@pages.get("/import")
def form() -> str:
    return _page({})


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
            return _page(steps), 400
        said = [
            _in_users_names(sentence, steps)
            for sheet in sheets.values()
            for sentence in sheet.account(project_voice())
        ]
        stored = None if "check" in request.form else _import(sheets, steps)
    except UnconfirmedError as unconfirmed:
        return _page(steps, preview=unconfirmed.work, said=said)
    except UnclearSourceError as unclear:
        return _page(steps, unclear=unclear), 409
    except InputError as error:
        return _page(steps, problem=_in_users_names(error.words(project_voice()), steps)), 400
    return _page(steps, said=said, stored=stored, is_read=True)


@pages.post(f"/import/<{ID}:number>/undo")
@holds_a_region
def undo(number: int) -> Any:
    try:
        stored = undo_import(station(), number, confirmed=request.form.get("confirmed", ""))
    except UnconfirmedError as unconfirmed:
        return _page({}, preview=unconfirmed.work)
    except InputError as error:
        return _page({}, problem=error.words(project_voice())), 400
    return _page({}, stored=stored)


def _page(steps: dict[str, ColumnStep], **shown: Any) -> str:
    skipped = count_in_address("skipped")
    imports = station().record.sources.imports(station().project().id, _LISTED_IMPORTS + 1, skipped)
    return render_template(
        "import.html",
        steps=steps,
        imports=imports[:_LISTED_IMPORTS],
        earlier=skipped + _LISTED_IMPORTS if imports[_LISTED_IMPORTS:] else None,
        choices={name: _choice(step) for name, step in steps.items()},
        KINDS=_KINDS,
        NEW_SHEET=NEW_SHEET,
        **shown,
    )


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


def _choice(step: ColumnStep) -> str:
    """The answer holds for this one upload."""
    return request.form.get(f"{step.file.token}:revises", "")


def _import(sheets: dict[str, ReadSheet], steps: dict[str, ColumnStep]) -> Import:
    given = {
        _KINDS[name]: GivenSheet(read, steps[name].file.name, _choice(steps[name]))
        for name, read in sheets.items()
    }
    basis, confirmed = request.form.get("basis") or None, request.form.get("confirmed", "")
    return import_sheets(station(), given, basis, confirmed=confirmed)
