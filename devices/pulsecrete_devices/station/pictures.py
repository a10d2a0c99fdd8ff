"""Add, caption and remove the pictures of a project's report."""

from pulsecrete.core.api import InputError
from pulsecrete.structures.api import Picture, picture_of, refuse_too_many
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.intake import checked_text

LONGEST_CAPTION = 1000


def add_picture(station: Station, content: bytes, name: str, caption: str, is_logo: bool) -> None:
    picture = picture_of(content, name, checked_text(caption, "caption", LONGEST_CAPTION))
    record = station.record
    with record.changing():
        project_id = station.project().id
        record.pictures.add(project_id, picture, is_logo)
        refuse_too_many(each.size for each in record.pictures.of_project(project_id))


def caption_picture(station: Station, picture_id: int, caption: str) -> None:
    caption = checked_text(caption, "caption", LONGEST_CAPTION)
    with station.record.changing():
        _refuse_unless_own(station, picture_id)
        station.record.pictures.set_caption(picture_id, caption)


def remove_picture(station: Station, picture_id: int) -> None:
    with station.record.changing():
        _refuse_unless_own(station, picture_id)
        station.record.pictures.remove(picture_id)


def stored_picture(station: Station, picture_id: int) -> Picture:
    with station.record.snapshot():
        _refuse_unless_own(station, picture_id)
        return station.record.pictures.get(picture_id)


def _refuse_unless_own(station: Station, picture_id: int) -> None:
    own = station.record.pictures.of_project(station.project().id)
    if all(each.id != picture_id for each in own):
        raise InputError("That picture has meanwhile been removed.")
