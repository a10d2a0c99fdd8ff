"""What a request works with."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import copy_current_request_context, current_app, request

from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station


def station() -> Station:
    """This thread's own connection to the record."""
    local = current_app.config["THREAD"]
    if not hasattr(local, "station"):
        local.station = Station(Record(current_app.config["RECORD"]))
    return local.station


def holds_a_region(view: Callable[..., Any]) -> Callable[..., Any]:
    """Run a view that fetches a whole region on the one thread that is kept for those.

    So one region is in memory at a time, and the next reuses its memory: the C library keeps a
    heap for each thread.
    """

    @wraps(view)
    def in_turn(**arguments: Any) -> Any:
        request.get_data(parse_form_data=True)  # a slow upload must not hold up the others
        work = copy_current_request_context(view)
        return current_app.config["REGION_THREAD"].submit(work, **arguments).result()

    return in_turn
