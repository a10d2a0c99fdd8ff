"""The page that takes a survey's sheet and a laboratory's into the record."""

from typing import Any

from flask import Blueprint, render_template, request

from pulsecrete.core.api import InputError
from pulsecrete.sheets.api import IGNORE, ReadOptions, ReadSheet, SheetFile, read_files
from pulsecrete.structures.api import core_form
from pulsecrete_devices.station.importing import import_sheets
from pulsecrete_devices.web.context import holds_a_region, station
from pulsecrete_devices.web.rendering import VOICE
from pulsecrete_devices.web.scratch import KeptFile, in_users_names, scratch

pages = Blueprint("sheets", __name__)


@pages.get("/import")
def form() -> str:
    return render_template("import.html", kept={})


@pages.post("/import")
@holds_a_region
def take_in() -> Any:
    files: dict[str, KeptFile] = {}
    try:
        for name in ("survey", "cores"):
            if file := _file(name):
                files[name] = file
        said = [in_users_names(sentence, files.values()) for sentence in _import(files)]
    except InputError as error:
        problem = in_users_names(error.words(VOICE), files.values())
        return render_template("import.html", kept=files, problem=problem), 400
    return render_template("import.html", kept={}, said=said)


def _file(name: str) -> KeptFile | None:
    """A new upload, or else the one of a refused form, which a browser cannot fill in again."""
    if upload := request.files.get(name):
        return scratch().keep(upload)
    token = request.form.get(f"kept_{name}")
    file = scratch().get(token) if token else None
    if token and file is None:
        raise InputError("The files are no longer kept. Choose them again.")
    return file


def _import(files: dict[str, KeptFile]) -> list[str]:
    if not files:
        raise InputError("Choose a survey's sheet, a sheet of cores, or both.")
    forms = {
        "survey": station().form(),
        "cores": core_form(station().task(), has_survey=True),
    }
    wanted = [
        SheetFile(file.path, forms[name], request.form.get(f"{name}_sheet") or None)
        for name, file in files.items()
    ]
    ignored = filter(None, map(str.strip, request.form.get("ignore", "").split(";")))
    options = ReadOptions(
        dict.fromkeys(ignored, IGNORE), decimal=request.form.get("decimal") or None
    )
    sheets: dict[str, ReadSheet] = dict(zip(files, read_files(wanted, options), strict=True))
    basis = request.form.get("basis") or None
    name = files["survey"].name if "survey" in files else None
    imported = import_sheets(
        station(), sheets.get("survey"), sheets.get("cores"), basis, file_name=name
    )
    accounts = [sentence for sheet in sheets.values() for sentence in sheet.account(VOICE)]
    return [imported.sentence(), *accounts]
