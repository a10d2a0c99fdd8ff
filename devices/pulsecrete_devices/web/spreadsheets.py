"""Spreadsheets in and out: a dropped one comes back scored, and the record's tables download."""

import secrets
import shutil
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, current_app, render_template, request, send_from_directory
from werkzeug.utils import secure_filename

from pulsecrete.errors import InputError
from pulsecrete.prediction.scoring import Scoring
from pulsecrete.tables.binding import IGNORE
from pulsecrete.tables.reader import ReadOptions
from pulsecrete_devices.station.exports import TABLES, export_table
from pulsecrete_devices.web.context import holds_a_region, station
from pulsecrete_devices.web.mix import chosen_model
from pulsecrete_devices.web.rendering import VOICE

pages = Blueprint("spreadsheets", __name__)

_KEPT = 8  # results that stay ready for download


@pages.get("/score")
def form() -> str:
    return render_template("score.html")


@pages.post("/score")
def score() -> str:
    model, upload = chosen_model(request.form.get("model", "")), request.files.get("file")
    if not upload:
        raise InputError("Choose a file.")
    folder, name = _new_folder(), secure_filename(upload.filename or "")[-80:] or "table"
    source = folder / f"in-{name}"
    upload.save(source)
    ending = "csv" if source.suffix.lower() in (".csv", ".tsv", ".txt") else "xlsx"
    output = folder / f"{Path(name).stem}-scored.{ending}"
    ignored = [header.strip() for header in request.form.get("ignore", "").split(";")]
    try:
        scoring = Scoring(
            model, source, ReadOptions(dict.fromkeys(filter(None, ignored), IGNORE)), VOICE
        )
        scoring.write_estimates(None, output)
    except InputError as error:
        raise InputError(error.words(VOICE).replace(str(source), name)) from None
    finally:
        source.unlink()
    return render_template("score.html", scoring=scoring, folder=folder.name, file=output.name)


@pages.get("/results/<folder>/<file>")
def result(folder: str, file: str) -> Any:
    return send_from_directory(
        current_app.config["SCRATCH"].name, f"{folder}/{file}", as_attachment=True
    )


@pages.get("/export/<table>.<any(csv, xlsx):ending>")
@holds_a_region
def export(table: str, ending: str) -> Any:
    if table not in TABLES:
        abort(404)
    record, path = station().record, _new_folder() / f"{table}.{ending}"
    export_table(record, table, record.projects.current(), path)
    return result(path.parent.name, path.name)


def _new_folder() -> Path:
    scratch = Path(current_app.config["SCRATCH"].name)
    kept = current_app.config.setdefault("RESULTS", [])
    kept.append(scratch / secrets.token_hex(12))
    folder = kept[-1]
    folder.mkdir()
    while len(kept) > _KEPT:
        shutil.rmtree(kept.pop(0), ignore_errors=True)
    return folder
