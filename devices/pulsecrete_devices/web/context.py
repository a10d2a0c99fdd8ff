"""What a request works with: its own connection to the record, and one project."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from flask import Flask, abort, copy_current_request_context, current_app, g, redirect, request

from pulsecrete.core.api import InputError
from pulsecrete_devices.record.projects import Project
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station

View = Callable[..., Any]

LARGEST_ID = 999_999_999_999
ID = f"int(max={LARGEST_ID})"  # in a route


def station() -> Station:
    """For the project of the address's place, or the one that it names, or else the open one."""
    if "station" not in g:
        g.record = current_app.config["RECORDS"].acquire()
        if (meant := request.args.get("record")) and meant != g.record.projects.identity():
            abort(412, "This was meant for another record than the station now runs.")
        g.project = _project(g.record)
        g.station = Station(g.record, g.project.id)
    return g.station


def _project(record: Record) -> Project:
    place_id = (request.view_args or {}).get("place_id")
    if place_id and (place := record.places.get(place_id)):
        return record.projects.get(place.project_id)
    named = request.args.get("project")
    if named is None:
        return record.projects.current()
    try:
        return record.projects.get(min(int(named), LARGEST_ID))
    except (InputError, ValueError, OverflowError):
        abort(404, "The address names a project that this record does not have.")


def keep_to_one_project(app: Flask) -> None:
    """Every link and form names its page's project, whichever is opened elsewhere meanwhile."""

    @app.url_defaults
    def name_project(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint != "static" and "project" in g:
            values.setdefault("project", g.project.id)

    @app.before_request
    def pin_address() -> Any:
        if is_api() or request.endpoint in (None, "static"):
            return None
        project_id = station().project_id
        is_browsing = request.method == "GET" and "text/html" in request.accept_mimetypes.values()
        if is_browsing and "project" not in request.args:  # a reload must show the same project
            query = [("project", project_id), *request.args.items(multi=True)]
            return redirect(f"{request.path}?{urlencode(query)}")
        return None

    @app.teardown_appcontext
    def release_record(_: BaseException | None) -> None:
        if "record" in g:
            app.config["RECORDS"].release(g.pop("record"))


def count_in_address(name: str) -> int:
    """Such as how many rows to skip. It is kept within what SQLite takes."""
    return min(max(request.args.get(name, 0, int), 0), LARGEST_ID)


def is_api() -> bool:
    return request.path.startswith("/api/")


def wants_json() -> bool:
    return is_api() or request.accept_mimetypes.best == "application/json"


def _on_thread(name: str, then_collects: bool = False) -> Callable[[View], View]:
    """Run views, one at a time, on a thread that is kept for them.

    So the next view reuses the last one's memory.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def in_turn(**arguments: Any) -> Any:
            request.get_data(parse_form_data=True)  # a slow upload must not hold up the others

            @copy_current_request_context
            def work() -> Any:
                station()  # that thread needs a connection of its own
                return view(**arguments)

            thread = current_app.config["THREADS"][name]
            done = thread.submit(work)
            if then_collects:
                # A template's macros keep the region in a reference cycle, in a young generation.
                thread.submit(gc.collect, generation=1)
            return done.result()

        return in_turn

    return decorate


holds_a_region = _on_thread("region", then_collects=True)  # for a view that fetches a whole one
holds_a_few_places = _on_thread("places")
