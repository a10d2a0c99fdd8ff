"""The page on which dropped spreadsheets come back scored."""

from typing import Any

from flask import Blueprint, abort, render_template, request, send_file

from pulsecrete.core.api import InputError
from pulsecrete_devices.web.forms import refused_on
from pulsecrete_devices.web.models import chosen_model
from pulsecrete_devices.web.scored_file import ScoredFile
from pulsecrete_devices.web.scratch import KEPT, KeptFile, scratch

pages = Blueprint("score", __name__)

_MOST_FILES = KEPT // 4  # each is kept with its result, while another user's are too
_GONE = "The station no longer has that file. Choose it again on the Score page."


@pages.get("/score")
def form() -> str:
    return render_template("score.html", files=[])


@pages.post("/score")
@refused_on(form)
def score() -> str:
    model = chosen_model(request.form.get("model", ""))
    files = [ScoredFile(model, file) for file in _files()]
    return render_template("score.html", files=files)


@pages.get("/results/<token>")
def result(token: str) -> Any:
    file = scratch().get(token) or abort(410, _GONE)
    return send_file(file.path, as_attachment=True, download_name=" ".join(file.name.split()))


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
