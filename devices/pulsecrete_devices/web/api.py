"""The JSON API. docs/station.md lists it."""

import threading
import time
from typing import Any

import msgspec
from flask import Blueprint, Response, request

from pulsecrete.errors import InputError
from pulsecrete.tables.numbers import to_cell
from pulsecrete_devices.estimator import Estimator
from pulsecrete_devices.intake import read_shot
from pulsecrete_devices.record.queries import shot_summary
from pulsecrete_devices.web.context import station

pages = Blueprint("api", __name__, url_prefix="/api")

MOST_ROWS = 1000
MOST_WAITING = 8
_WAIT_S, _LOOK_EVERY_S = 20, 0.05
_waiting = threading.Semaphore(MOST_WAITING)

Cells = dict[str, str | int | float | bool | None]


@pages.post("/readings")
def add_readings() -> tuple[Response, int]:
    """One reading or a list. A reading sent again with the same `key` is stored once."""
    body = _body(Cells | list[Cells])
    rows = body if isinstance(body, list) else [body]
    if len(rows) > MOST_ROWS:
        raise InputError(f"Send {MOST_ROWS} readings at a time at most.")
    task, shots = station().task(), []
    for row in rows:
        key = row.pop("key", None)
        shot = read_shot({name: to_cell(value) for name, value in row.items()}, task)
        shots.append(shot._replace(keys=() if key is None else (f"api {key}",)))
    stored = station().add_readings(shots, "api")
    answers = [shot_summary(station().record, number) | {"new": new} for number, new in stored]
    return _json(answers if isinstance(body, list) else answers[0]), 201


@pages.get("/readings")
def list_readings() -> Response:
    record = station().record
    query = "SELECT id FROM shots WHERE id > ? AND project_id = ? ORDER BY id LIMIT ?"
    after = min(max(request.args.get("after", 0, int), 0), 2**62)
    ids = record.rows(query, after, record.state()["project_id"], MOST_ROWS).fetchall()
    return _json([shot_summary(record, number) for (number,) in ids])


@pages.post("/locations/<int(max=999999999999):location_id>/cores")
def add_core(location_id: int) -> tuple[Response, int]:
    station().add_core(location_id, _body(Cells))
    return _json({"location_id": location_id}), 201


@pages.post("/predict")
def predict() -> Response:
    """Columns in and columns out, by the model in service. Nothing is stored."""
    estimates = Estimator(station().record).model.predict(_body(dict[str, Any]))
    return _json({name: column.tolist() for name, column in estimates.to_dict().items()})


@pages.get("/revision")
def revision() -> Response:
    """Waits a while for the record to differ from `after`. Other processes write to it too."""
    record, after = station().record, request.args.get("after", type=int)
    if _waiting.acquire(blocking=False):  # the other threads stay free for work
        try:
            deadline = time.monotonic() + _WAIT_S
            while record.state()["revision"] == after and time.monotonic() < deadline:
                time.sleep(_LOOK_EVERY_S)
        finally:
            _waiting.release()
    return _json({"revision": record.state()["revision"]})


def _body(shape: Any) -> Any:
    if not request.is_json:
        raise InputError("Send JSON, with the Content-Type application/json.")
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The JSON cannot be used: {error}") from error


def _json(value: Any) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")
