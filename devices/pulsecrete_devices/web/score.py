"""The page on which dropped spreadsheets come back scored."""

from typing import Any

from flask import Blueprint, abort, current_app, render_template, request, send_file

from pulsecrete.core.api import InputError
from pulsecrete.sheets.api import Form
from pulsecrete_devices.web.column_step import ColumnStep
from pulsecrete_devices.web.context import station
from pulsecrete_devices.web.forms import refused_on
from pulsecrete_devices.web.kept_plant import kept_plant, plants_model
from pulsecrete_devices.web.models import chosen_model
from pulsecrete_devices.web.scored_file import ScoredFile
from pulsecrete_devices.web.scratch import KEPT, KeptFile, scratch

pages = Blueprint("score", __name__)

_MOST_FILES = KEPT // 4  # each is kept with its result, while another user's are too
_GONE = "The station no longer has that file. Choose it again on the Score page."


@pages.get("/score")
def form() -> str:
    return _page([])


@pages.post("/score")
@refused_on(form)
def score() -> str:
    files = []
    for file in _files():
        name = request.form.get("model") or _fitting_model(file)
        model = chosen_model(name)
        plant = None if request.form.get("calibration") == "none" else kept_plant(model)
        files.append(ScoredFile(name, model, plant, file))
    return _page(files)


@pages.get("/results/<token>")
def result(token: str) -> Any:
    file = scratch().get(token) or abort(410, _GONE)
    return send_file(file.path, as_attachment=True, download_name=" ".join(file.name.split()))


def _page(files: list[ScoredFile]) -> str:
    has_plant = station().record.plant.batches() is not None
    return render_template("score.html", files=files, has_plant=has_plant)


def _fitting_model(file: KeptFile) -> str:
    """The model that has all it needs in the sheet, and takes most of its columns.

    Of equals, a model of mixes is the plant's, and any other is the first that is offered.
    """
    offered, of_plant = current_app.config["MODELS"], plants_model()
    names = [name for name in offered if name == of_plant or name not in offered.of_mixes()]

    def fit(name: str) -> tuple[bool, int]:
        task = offered.task(name)
        found = ColumnStep(file, Form(task, ())).found
        return not task.missing(found), len(found)

    first_of_task = {offered.task(name): name for name in reversed(names)}
    return max((name for name in names if name in first_of_task.values()), key=fit)


def _files() -> list[KeptFile]:
    """New uploads, or else those that the user has now answered questions on."""
    uploads = list(filter(None, request.files.getlist("file")))
    if len(uploads) > _MOST_FILES:
        raise InputError(f"Choose {_MOST_FILES} files at a time at most.")
    if uploads:
        return list(map(scratch().keep, uploads))
    tokens = request.form.getlist("kept")
    files = list(filter(None, map(scratch().get, tokens)))
    if not files or len(files) < len(tokens):
        raise InputError(_GONE if tokens else "Choose a file.")
    return files
