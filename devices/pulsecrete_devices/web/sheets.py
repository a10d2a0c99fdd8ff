"""The page that takes a survey's sheet and a laboratory's into the record."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, render_template, request
from werkzeug.utils import secure_filename

from pulsecrete.errors import InputError
from pulsecrete.survey.forms import core_form
from pulsecrete.survey.reading import SheetFile, read_files
from pulsecrete.tables.binding import IGNORE
from pulsecrete.tables.reader import ReadOptions
from pulsecrete_devices.station.importing import import_sheets
from pulsecrete_devices.web.context import holds_a_region, station
from pulsecrete_devices.web.rendering import VOICE

pages = Blueprint("sheets", __name__)


@pages.get("/import")
def form() -> str:
    return render_template("import.html", project=station().record.projects.current())


@pages.post("/import")
@holds_a_region
def take_in() -> tuple[str, int]:
    project = station().record.projects.current()
    with TemporaryDirectory() as folder:
        try:
            said, status = _import(Path(folder)), 200
        except InputError as error:
            said, status = [error.words(VOICE)], 400
    said = [sentence.replace(f"{folder}{os.sep}", "") for sentence in said]
    return render_template("import.html", project=project, said=said, failed=status != 200), status


def _import(folder: Path) -> list[str]:
    forms = {"survey": station().form(), "cores": core_form(station().model().task, True)}
    files = {}
    for name, form in forms.items():
        if upload := request.files.get(name):
            path = folder / (secure_filename(upload.filename or "")[-80:] or name)
            if path.exists():  # one workbook may hold both sheets
                path = path.with_name(f"{name}-{path.name}")
            upload.save(path)
            files[name] = SheetFile(path, form, request.form.get(f"{name}_sheet") or None)
    if not files:
        raise InputError("Choose a survey's sheet, a sheet of cores, or both.")
    ignored = filter(None, map(str.strip, request.form.get("ignore", "").split(";")))
    options = ReadOptions(
        dict.fromkeys(ignored, IGNORE), decimal=request.form.get("decimal") or None
    )
    sheets = dict(zip(files, read_files(list(files.values()), options), strict=True))
    basis = request.form.get("basis") or None
    imported = import_sheets(station(), sheets.get("survey"), sheets.get("cores"), basis)
    accounts = [sentence for sheet in sheets.values() for sentence in sheet.account(VOICE)]
    return [imported.sentence(), *accounts]
