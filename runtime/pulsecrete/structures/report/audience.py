"""Where in the report a note stands. The signed page is for a client, the rest for a checker."""

from collections.abc import Iterable

from pulsecrete.core.notes import Note

# How the strength was worked out, and what the checks gave. They stand with the region's working.
_OF_THE_WORKING = {
    "route_applies",
    "route_passed_over",
    "chosen_for_spread",
    "read_otherwise",
    "chosen_for_rebound_spread",
    "no_line",
    "no_percentile",
    "no_son_reb",
    "son_reb_falls",
}
# Rules that have no source. The method names them, once for all regions.
_OF_THE_SOURCES = {"cube_as_core", "interpolated_factor"}


def for_client(notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if note.code not in _OF_THE_WORKING | _OF_THE_SOURCES]


def of_working(notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if note.code in _OF_THE_WORKING]


def of_sources(notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if note.code in _OF_THE_SOURCES]
