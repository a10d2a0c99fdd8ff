"""How a request is refused: as a page for a person, and as JSON for a program."""

from typing import Any

from flask import Flask, abort, render_template, request
from werkzeug.exceptions import HTTPException

from pulsecrete.core.api import PulsecreteError, Voice
from pulsecrete_devices.record.connection import RecordError
from pulsecrete_devices.station.notes import ConflictError
from pulsecrete_devices.web.context import is_api, wants_json
from pulsecrete_devices.web.rendering import project_voice

MOST_UPLOAD_BYTES = 20_000_000
TOO_LARGE = f"That is too much to send at once. The limit is {MOST_UPLOAD_BYTES // 10**6} MB."
_OWN_WORDS = {
    404: "There is no such page. It may have been moved or merged.",
    413: TOO_LARGE,
    500: "The station has met a fault of its own. Where it runs, it has printed the details.",
}


def set_up_refusals(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = MOST_UPLOAD_BYTES
    app.jinja_env.globals["TOO_LARGE"] = TOO_LARGE

    @app.before_request
    def refuse_unread() -> None:
        if (request.content_length or 0) > MOST_UPLOAD_BYTES:
            abort(413)

    @app.errorhandler(HTTPException)
    def refuse_request(error: HTTPException) -> tuple[Any, int]:
        status, message = error.code or 500, error.description or ""
        if message == type(error).description:
            message = _OWN_WORDS.get(status, message)
        return _refusal(message, status)

    @app.errorhandler(PulsecreteError)
    def refuse_input(error: PulsecreteError) -> tuple[Any, int]:
        # A program that calls the API knows the columns by their names.
        return _refusal(error.words(Voice() if is_api() else project_voice()), status_of(error))


def status_of(error: PulsecreteError) -> int:
    if isinstance(error, RecordError):
        return 507
    return 409 if isinstance(error, ConflictError) else 400


def _refusal(message: str, status: int) -> tuple[Any, int]:
    if wants_json():
        return {"error": message}, status
    return render_template("refusal.html", message=message, status=status), status
