"""The JSON API. docs/instruments.md lists it."""

import threading
import time
from typing import Any

import msgspec
from flask import Blueprint, Response, current_app, request

from pulsecrete.core.api import InputError
from pulsecrete.sheets.api import to_cell
from pulsecrete_devices.station.intake import read_one
from pulsecrete_devices.web.context import (
    ID,
    count_in_address,
    holds_a_few_places,
    holds_a_region,
    station,
)

pages = Blueprint("api", __name__, url_prefix="/api")

MOST_ROWS = 1000
MOST_WAITING = 8
_WAIT_S, _LOOK_EVERY_S = 20, 0.05
_waiting = threading.Semaphore(MOST_WAITING)

Cells = dict[str, str | int | float | bool | None]


@pages.post("/readings")
@holds_a_few_places
def add_readings() -> tuple[Response, int]:
    """One reading or a list. A reading sent again with the same `key` is stored once."""
    body = _body(Cells | list[Cells])
    rows = body if isinstance(body, list) else [body]
    if len(rows) > MOST_ROWS:
        raise InputError(f"Send {MOST_ROWS} readings at a time at most.")
    form, readings = station().form(), []
    for row in rows:
        key = row.pop("key", None)
        reading = read_one({name: to_cell(value) for name, value in row.items()}, form)
        readings.append(reading.sent_by("api", "" if key is None else str(key)))
    stored = station().add_readings(readings, "api")
    receipts = station().record.history.receipts([reading_id for reading_id, _ in stored])
    answers = [
        receipt._asdict() | {"new": new} for receipt, (_, new) in zip(receipts, stored, strict=True)
    ]
    return _json(answers if isinstance(body, list) else answers[0]), 201


@pages.get("/readings")
def list_readings() -> Response:
    record = station().record
    after = count_in_address("after")
    receipts = record.history.receipts_after(station().project().id, after, MOST_ROWS)
    return _json([receipt._asdict() for receipt in receipts])


@pages.post(f"/locations/<{ID}:place_id>/cores")
@holds_a_region
def add_core(place_id: int) -> tuple[Response, int]:
    station().add_core(place_id, _body(Cells))
    return _json({"location_id": place_id}), 201


@pages.post("/predict")
def predict() -> Response:
    """Columns in and columns out, by the model in service. Nothing is stored."""
    estimates = station().model().predict(_body(dict[str, Any]))
    return _json({name: column.tolist() for name, column in estimates.to_dict().items()})


@pages.get("/revision")
def revision() -> Response:
    """Waits a while for the record to differ from `after`. Other processes write to it too."""
    record, after = station().record, request.args.get("after", type=int)
    if _waiting.acquire(blocking=False):  # the other threads stay free for work
        try:
            deadline = time.monotonic() + _WAIT_S
            while record.projects.state().revision == after and time.monotonic() < deadline:
                if current_app.config["STOPPING"].wait(_LOOK_EVERY_S):
                    break
        finally:
            _waiting.release()
    return _json({"revision": record.projects.state().revision})


def _body(shape: Any) -> Any:
    if not request.is_json:
        raise InputError("Send JSON, with the Content-Type application/json.")
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The JSON cannot be used: {error}") from error


def _json(value: Any) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")
