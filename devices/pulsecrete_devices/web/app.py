"""Put the station's Flask application together."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Flask, render_template, request
from werkzeug.exceptions import HTTPException

from pulsecrete.errors import PulsecreteError
from pulsecrete.model import SHIPPED, load
from pulsecrete.notes import Voice
from pulsecrete_devices.record.connection import RecordError
from pulsecrete_devices.web import api, crack, mix, places, project, sheets, spreadsheets, survey
from pulsecrete_devices.web.rate import limit_rate
from pulsecrete_devices.web.rendering import VOICE, set_up_templates
from pulsecrete_devices.web.security import protect

MOST_UPLOAD_BYTES = 20_000_000


def create_app(record: Path, secret: str | None = None, models: Sequence[str] = ()) -> Flask:
    """`models` are further model files to offer beside the shipped ones."""
    for path in models:
        load(path)
    app = Flask(__name__)
    app.config |= {
        "RECORD": record,
        "THREAD": threading.local(),
        "REGION_THREAD": ThreadPoolExecutor(1),
        "MODELS": {name: name for name in SHIPPED} | {Path(path).name: path for path in models},
        "SCRATCH": TemporaryDirectory(prefix="pulsecrete-", ignore_cleanup_errors=True),
        "MAX_CONTENT_LENGTH": MOST_UPLOAD_BYTES,
    }
    set_up_templates(app)
    limit_rate(app)
    protect(app, secret)
    for part in (api, crack, mix, places, project, sheets, spreadsheets, survey):
        app.register_blueprint(part.pages)
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    app.register_error_handler(RecordError, lambda error: _refusal(error.words(VOICE), 507))
    app.register_error_handler(PulsecreteError, lambda error: _refusal(error.words(_voice()), 400))
    return app


def _voice() -> Voice:
    """A program that calls the API knows the columns by their names."""
    return Voice() if request.path.startswith("/api/") else VOICE


def _refusal(message: str, status: int) -> tuple[Any, int]:
    if request.accept_mimetypes.best == "text/html" and not request.path.startswith("/api/"):
        return render_template("refusal.html", message=message), status
    return {"error": message}, status
