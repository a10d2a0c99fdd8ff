"""A place that is entered by hand: what its card gives so far, and the words that confirm it."""

from typing import Any, NamedTuple

from flask import Blueprint, g, request

from pulsecrete.core.api import InputError, PulsecreteError, Transmission, as_typed, cols, plural
from pulsecrete_devices.station.intake import NewReading
from pulsecrete_devices.station.preview import preview
from pulsecrete_devices.station.regions import regions_around
from pulsecrete_devices.web.card import SLIP_OR_VOID, Card
from pulsecrete_devices.web.context import holds_a_few_places, holds_a_region, station, wants_json
from pulsecrete_devices.web.forms import Refusal, typed_fields
from pulsecrete_devices.web.refusals import status_of
from pulsecrete_devices.web.rendering import in_words, project_voice, region_address
from pulsecrete_devices.web.survey import survey_page

pages = Blueprint("entry", __name__)


class Confirmation(NamedTuple):
    stored: str
    look: str  # its class in the style sheet
    map_address: str
    region: str  # these two as the record names them
    element: str


@pages.post("/readings/check")
@holds_a_few_places
def check_card() -> dict[str, Any]:
    """The place's values and any doubt, while the card is typed. Nothing is stored."""
    card, voice = _card(), project_voice()
    velocity = rebound = ""
    doubts = [Refusal.of(slip).message for slip in card.slips.values()]
    if card.readings:
        with station().record.snapshot():
            found = preview(station(), card.readings)
            if earlier := _readings_at(card.readings[0]):
                doubts.append(f"{found.place.location} has {earlier} on record already.")
        doubts += map(voice.sentence, found.estimate.notes)
        if found.velocity_m_s > 0:
            velocity = voice.measure(found.velocity_m_s, "m/s", ".0f")
        rebound = _rebound_number(card.rebound)
    return {"velocity": velocity, "rebound": rebound, "doubts": doubts, "slips": list(card.slips)}


@pages.post("/readings")
def add_reading() -> Any:
    # The script's request needs no whole region, and so does not wait its turn for one.
    in_turn = holds_a_few_places if wants_json() else holds_a_region
    return in_turn(_store_card)()


def _card() -> Card:
    return Card(typed_fields("key"), station().form())


def _store_card() -> Any:
    card, key = _card(), request.form.get("key", "").strip()
    if card.slips:
        field, slip = next(iter(card.slips.items()))
        return _refuse(slip, field)
    keyed = [
        reading.sent_by("page", f"{key} {turn}" if key and turn else key)
        for turn, reading in enumerate(card.readings)
    ]
    try:
        reading_ids = [reading_id for reading_id, _ in station().add_readings(keyed, "page")]
    except PulsecreteError as error:
        return _refuse(error, None)
    with station().record.snapshot():
        confirmation = _confirm(card, reading_ids)
    return confirmation._asdict() if wants_json() else survey_page(confirmation=confirmation)


def _refuse(error: PulsecreteError, field: str | None) -> tuple[Any, int]:
    g.refusal = refusal = Refusal.of(error)._replace(field=field)
    may_insist = isinstance(error, InputError) and SLIP_OR_VOID.matches(error.cause)
    if wants_json():
        answer = {"error": refusal.message, "field": field, "may_insist": may_insist}
        return answer, status_of(error)
    return survey_page(may_insist=may_insist), status_of(error)


def _readings_at(reading: NewReading) -> str:
    record = station().record
    place_id = record.places.find(g.project.id, reading.place)
    count = record.readings.count_at(place_id) if place_id else 0
    return plural(count, "reading") if count else ""


def _confirm(card: Card, reading_ids: list[int]) -> Confirmation:
    """Say where it went and what it was taken with, so that a slip shows at once."""
    record = station().record
    first = record.readings.get(reading_ids[0])
    place = first.place
    where = ", ".join(filter(None, (place.location, place.element, place.region)))
    is_new = record.readings.count_at(first.place_id) <= len(reading_ids)
    (region,) = regions_around(record, [first.place_id]).values()
    shots = list(region.shots(reading_ids))
    found = shots[0].findings.at(shots[0].place_position) if shots else None
    which = "a new place" if is_new else "read before"
    said, look = [f"Stored at {where} ({which}): {_described(card)}."], "good"
    refused = [shot.estimate for shot in shots if shot.estimate.status == "refused"]
    if found and (refused or found.possible_defect):
        look = "alarm"
        said.append("The place may be defective." if found.possible_defect else "It is refused.")
        said += map(project_voice().sentence, [*refused, found.estimate][0].notes)
    elif found and found.estimate.notes:
        look = "doubt"
        said += map(project_voice().sentence, found.estimate.notes)
    kind = found.kind if found else Transmission.of(first.inputs)
    address = region_address(first.region_id, kind)
    return Confirmation(" ".join(said), look, address, place.region, place.element)


def _described(card: Card) -> str:
    voice, parts = project_voice(), []
    settings: dict[str, float] = {}
    for reading in card.readings:
        settings |= as_typed(reading.inputs)
    if card.pulses:
        median = preview(station(), card.pulses).velocity_m_s
        velocity = median if median > 0 else settings[cols.VELOCITY.name]
        pulse = voice.measure(velocity, "m/s", ".0f")
        times = [f"{t:g}" for each in card.pulses if (t := each.inputs.get(cols.TIME.name))]
        if times:
            path = voice.measure(settings[cols.PATH.name], "mm")
            pulse += f" from {path} in {', '.join(times)} µs"
        parts = [pulse, Transmission.of(settings).label]
    if card.rebound:
        parts.append(f"rebound {_rebound_number(card.rebound)}")
    described = {
        c.name for c in (cols.VELOCITY, cols.PATH, cols.TIME, cols.TRANSMISSION, cols.REBOUND)
    }
    for column in station().form().columns:
        if column.name in settings and column.name not in described:
            value = settings[column.name]
            if column.categories:
                parts.append(f"{column.label} {in_words(column.spelt(value))}")
            else:
                parts.append(f"{column.label} {voice.measure(value, column.unit, '.12g')}")
    return ", ".join(parts)


def _rebound_number(reading: NewReading | None) -> str:
    if reading is None:
        return ""
    read, number = (
        f"{round(inputs[cols.REBOUND.name], 1):g}"
        for inputs in (as_typed(reading.inputs), reading.inputs)
    )
    return number if read == number else f"{number} (read as {read})"
