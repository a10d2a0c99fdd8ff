"""A form that is refused comes back with what was typed, and the message beside its field."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from flask import g, request

from pulsecrete.core.api import NO_REASON, Column, InputError, Note, PulsecreteError
from pulsecrete.sheets.api import UNUSABLE_CORE, ExactCell, Notation, find_marks, to_cell
from pulsecrete_devices.station.intake import typed_number
from pulsecrete_devices.station.notes import WOULD_MERGE, WouldLoseCalibration
from pulsecrete_devices.web.context import View, holds_a_region, wants_json
from pulsecrete_devices.web.refusals import status_of
from pulsecrete_devices.web.rendering import project_voice


class Refusal(NamedTuple):
    message: str
    field: str | None  # None if it is about no one field of the form
    cause: Note | str

    @classmethod
    def of(cls, error: PulsecreteError) -> "Refusal":
        cause = error.cause
        if UNUSABLE_CORE.matches(cause):
            cause = cause.faults[0]
        column = "reason" if NO_REASON.matches(cause) else getattr(cause, "column", "")
        field = column if column in request.values else None
        return cls(InputError(cause).words(project_voice()), field, cause)


class PageForm:
    """One of a page's forms, for its template. It is known by the address that it is sent to."""

    def __init__(self, action: str) -> None:
        self.action = action
        self.was_sent = request.method == "POST" and urlsplit(action).path == request.path
        is_own = self.was_sent or request.method == "GET"
        self.refusal: Refusal | None = g.get("refusal") if is_own else None

    def value(self, name: str, default: str = "") -> str:
        return request.form.get(name, default) if self.was_sent else default

    def problem(self, field: str | None) -> str:
        return self.refusal.message if self.refusal and self.refusal.field == field else ""

    @property
    def asks_to_uncalibrate(self) -> bool:
        return bool(self.refusal and isinstance(self.refusal.cause, WouldLoseCalibration))

    @property
    def asks_to_merge(self) -> bool:
        return bool(self.refusal and WOULD_MERGE.matches(self.refusal.cause))


def refused_on(page: View) -> Callable[[View], View]:
    """Show the page again if a form's view refuses it. The page gets the view's arguments."""

    def decorate(view: View) -> View:
        @wraps(view)
        def attempt(**arguments: Any) -> Any:
            try:
                return view(**arguments)
            except PulsecreteError as error:
                g.refusal = refusal = Refusal.of(error)
                if wants_json():
                    return {"error": refusal.message, "field": refusal.field}, status_of(error)
                return page(**arguments), status_of(error)

        return attempt

    return decorate


def changes_record(page: View) -> Callable[[View], View]:
    """For a form that changes the record: it may hold a region, and is refused on its page."""
    return lambda view: holds_a_region(refused_on(page)(view))


def typed_fields(*left_out: str) -> dict[str, str]:
    """The posted form's fields, without the blanks around them, and with plain line endings."""
    return {
        name: text.replace("\r\n", "\n").strip()
        for name, text in request.form.items()
        if name not in left_out
    }


def fields_under(prefix: str) -> dict[str, str]:
    """The posted fields whose names start alike, by the rest of their names."""
    typed = typed_fields().items()
    return {name.removeprefix(prefix): text for name, text in typed if name.startswith(prefix)}


def notation_of(cells: Mapping[str, str]) -> Notation:
    return Notation.from_marks(find_marks(cells.values()))


def settled_numbers(
    cells: Mapping[str, str], columns: tuple[Column, ...], notation: Notation | None = None
) -> dict[str, str]:
    """The cells, with each number spelt beyond doubt. Beside "70,4", "1.080" is refused."""
    numeric = {column.name: column for column in columns if column.is_number}
    typed = {name: cell for name, cell in cells.items() if name in numeric}
    notation = notation or notation_of(typed)._replace(mark=None)
    return {
        name: settled_number(cell, numeric[name], notation) if name in numeric else cell
        for name, cell in cells.items()
    }


def settled_number(cell: str, column: Column, notation: Notation) -> str:
    """In the column's own unit. Raises InputError for a cell that is no number."""
    if not cell or isinstance(cell, ExactCell):
        return cell
    return to_cell(typed_number(cell, column, project_voice().scale, notation))


def shown_cells(cells: Mapping[str, str], columns: tuple[Column, ...]) -> dict[str, str]:
    """Stored numbers as a form offers them, in the project's units."""
    scale, shown = project_voice().scale, dict(cells)
    for column in columns:
        if isinstance(cell := cells.get(column.name), ExactCell) and scale.converts(column.unit):
            shown[column.name] = f"{float(cell) / scale.unit_for(column.unit).factor:.6g}"
    return shown
