"""Put the station's Flask application together."""

import mimetypes
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from flask import Flask

from pulsecrete.plants.api import exposure_of
from pulsecrete_devices.record.record import Record, RecordPool
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.web import (
    api,
    crack,
    design,
    entry,
    mix,
    names,
    pictures,
    places,
    project,
    score,
    sheets,
    survey,
)
from pulsecrete_devices.web.context import keep_to_one_project
from pulsecrete_devices.web.forms import PageForm
from pulsecrete_devices.web.models import OfferedModels
from pulsecrete_devices.web.refusals import set_up_refusals
from pulsecrete_devices.web.rendering import set_up_templates
from pulsecrete_devices.web.scratch import Scratch
from pulsecrete_devices.web.security import limit_rate, protect

# Windows takes these from its registry, where programs change them. A browser runs no script that
# arrives as text/plain.
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_PARTS = (api, crack, design, entry, mix, names, pictures, places, project, score, sheets, survey)


def create_app(
    record: Path,
    secret: str | None = None,
    models: Sequence[str] = (),
    exposure_table: str | None = None,
) -> Flask:
    """`models` are further model files to offer beside the shipped ones."""
    exposure_of(path=exposure_table)  # a bad table stops the station now, and not a design later
    with Record(record) as opened:
        Station(opened)  # puts a model in service, if there is none
    for ending, kind in _STATIC_TYPES.items():
        mimetypes.add_type(kind, ending)
    app = Flask(__name__)
    app.config |= {
        "RECORDS": RecordPool(record),
        "THREADS": {"region": ThreadPoolExecutor(1), "places": ThreadPoolExecutor(1)},
        "STOPPING": threading.Event(),
        "MODELS": OfferedModels(models),
        "EXPOSURE_TABLE": exposure_table,
        "SCRATCH": Scratch(),
    }
    set_up_templates(app)
    app.jinja_env.globals["page_form"] = PageForm
    limit_rate(app)
    protect(app, secret)
    set_up_refusals(app)
    keep_to_one_project(app)
    for part in _PARTS:
        app.register_blueprint(part.pages)
    return app
