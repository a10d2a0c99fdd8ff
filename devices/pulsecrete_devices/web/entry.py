"""A reading that is entered by hand, and the words that confirm it."""

from typing import Any, NamedTuple

from flask import Blueprint, request

from pulsecrete.core.api import Transmission, as_typed, cols
from pulsecrete.sheets.api import Form
from pulsecrete_devices.record.readings import StoredReading
from pulsecrete_devices.station.intake import read_typed
from pulsecrete_devices.station.regions import regions_around
from pulsecrete_devices.web.context import holds_a_few_places, holds_a_region, station, wants_json
from pulsecrete_devices.web.forms import refused_on, settled_numbers, typed_fields
from pulsecrete_devices.web.rendering import in_words, project_voice, region_address
from pulsecrete_devices.web.survey import survey_page

pages = Blueprint("entry", __name__)


class Confirmation(NamedTuple):
    stored: str
    look: str  # its class in the style sheet
    region: str  # the address of its map


@pages.post("/readings")
def add_reading() -> Any:
    # The script's request needs no whole region, and so does not wait its turn for one.
    in_turn = holds_a_few_places if wants_json() else holds_a_region
    return in_turn(_add_reading)()


@refused_on(survey_page)
def _add_reading() -> Any:
    form = station().form()
    cells = {name: text for name, text in typed_fields("key").items() if text}
    reading = read_typed(settled_numbers(cells, form.columns), form)
    keyed = reading.sent_by("page", request.form.get("key", ""))
    ((reading_id, _),) = station().add_readings([keyed], "page")
    with station().record.snapshot():
        confirmation = _confirm(station().record.readings.get(reading_id), form)
    return confirmation._asdict() if wants_json() else survey_page(confirmation=confirmation)


def _confirm(reading: StoredReading, form: Form) -> Confirmation:
    """Say where it went and what it was taken with, so that a slip shows at once."""
    record, place = station().record, reading.place
    where = ", ".join(filter(None, (place.location, place.element, place.region)))
    count = record.readings.count_at(reading.place_id)
    which = f"shot {count} there" if count > 1 else "a new place"
    said = f"Stored at {where} ({which}): {_described(reading, form)}."
    look = "good"
    (region,) = regions_around(record, [reading.place_id]).values()
    kind = Transmission.of(reading.inputs)
    for shot in region.shots([reading.id]):
        kind = shot.findings.kind
        is_refused = shot.estimate.status == "refused"
        if is_refused or shot.findings.at(shot.place_position).possible_defect:
            look = "alarm"
            said += " This shot is refused." if is_refused else " The place may be defective."
            said = " ".join([said, *map(project_voice().sentence, shot.estimate.notes)])
    return Confirmation(said, look, region_address(reading.region_id, kind))


def _described(reading: StoredReading, form: Form) -> str:
    inputs, voice = as_typed(reading.inputs), project_voice()
    parts = []
    if cols.VELOCITY.name in inputs:
        pulse = voice.measure(inputs[cols.VELOCITY.name], "m/s", ".0f")
        if cols.PATH.name in inputs and cols.TIME.name in inputs:
            path = voice.measure(inputs[cols.PATH.name], "mm")
            pulse += f" from {path} in {inputs[cols.TIME.name]:g} µs"
        parts = [pulse, Transmission.of(inputs).label]
    described = (cols.VELOCITY, cols.PATH, cols.TIME, cols.TRANSMISSION)
    for column in form.columns:
        if column.name in inputs and column not in described:
            value = inputs[column.name]
            if column.categories:
                parts.append(f"{column.label} {in_words(column.spelt(value))}")
            else:
                parts.append(f"{column.label} {voice.measure(value, column.unit, '.12g')}")
    return ", ".join(parts)
