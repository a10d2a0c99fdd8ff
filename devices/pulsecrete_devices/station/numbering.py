"""Points that are only numbered. Point 1 of one file is not point 1 of the next."""

import re

from msgspec.structs import replace

from pulsecrete.core.api import cols
from pulsecrete.sheets.api import ReadSheet, element_name
from pulsecrete_devices.station.intake import NewReading

_RUNNING_NUMBER = re.compile(r"(?i)(#|no|nr|p|pt|tp|point)?[-. ]*\d+")


def names_elements(read: ReadSheet) -> bool:
    """Whether a file's own columns say where its points are. A value for all rows does not."""
    constants = read.table.options.constants
    own = {name for name, found in read.layout.bindings.items() if found.header not in constants}
    return any(column.name in own for column in (cols.FLOOR, cols.ELEMENT, cols.SPECIMEN))


def is_numbered(shot: NewReading) -> bool:
    return bool(_RUNNING_NUMBER.fullmatch(shot.place.location))


def kept_apart(shots: list[NewReading], label: str) -> list[NewReading]:
    """The shots, with the file's label added to the element of each numbered point."""

    def labelled(shot: NewReading) -> NewReading:
        element = element_name(shot.place.element, label)
        return shot._replace(place=replace(shot.place, element=element))

    return [labelled(shot) if is_numbered(shot) else shot for shot in shots]
