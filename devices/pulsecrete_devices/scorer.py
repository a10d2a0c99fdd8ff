"""Work out what new or withdrawn readings change: their locations, specimens and estimates."""

import json
from collections import defaultdict
from collections.abc import Sequence

from pulsecrete_devices.estimator import Estimator, Subject
from pulsecrete_devices.intake import SEGREGATION
from pulsecrete_devices.measurements import (
    MOST_SHOTS,
    Combined,
    Stored,
    combine,
    index_segments,
)
from pulsecrete_devices.record.database import Record, Row

_AMONG = "IN (SELECT value FROM json_each(?))"


def score(record: Record, reading_ids: Sequence[int], location_ids: Sequence[int] = ()) -> None:
    """Estimate new readings, and the locations that they or a withdrawal changed."""
    estimator = Estimator(record)
    readings = {i: record.row("SELECT * FROM readings WHERE id = ?", i) for i in reading_ids}
    changed: dict[int, set[int]] = defaultdict(set)
    specimens = set()
    for location_id in {*location_ids, *(r["location_id"] for r in readings.values())}:
        query = "SELECT region_id, specimen FROM locations WHERE id = ?"
        region_id, specimen = record.row(query, location_id)
        changed[region_id].add(location_id)
        if specimen:
            specimens.add((region_id, specimen))
        else:
            _update(record, location_id, _combined(record, location_id))

    indices: dict[int, float] = {}  # by location
    for region_id, specimen in specimens:
        segments = _update_specimen(record, region_id, specimen)
        changed[region_id] |= segments.keys()
        indices |= {
            i: s.inputs[SEGREGATION] for i, s in segments.items() if SEGREGATION in s.inputs
        }
        if SEGREGATION in estimator.model.input_names:
            # A segment's shots cannot be scored without the other segments, so they follow them.
            query = f"SELECT * FROM readings WHERE withdrawal_reason = '' AND location_id {_AMONG}"
            readings |= {r["id"]: r for r in record.rows(query, json.dumps(list(segments)))}

    for region_id, affected in changed.items():
        if record.row(f"SELECT 1 FROM cores WHERE location_id {_AMONG}", json.dumps([*affected])):
            estimator.recalibrate(region_id)
        estimator.estimate_locations(region_id, sorted(affected))
        own = [reading for reading in readings.values() if reading["location_id"] in affected]
        subjects = [_subject(reading, indices.get(reading["location_id"])) for reading in own]
        for reading, estimate_id in zip(own, estimator.estimate(region_id, subjects), strict=True):
            record.update("readings", reading["id"], estimate_id=estimate_id)


def _subject(reading: Row, index: float | None) -> Subject:
    inputs = ({} if index is None else {SEGREGATION: index}) | json.loads(reading["inputs"])
    return Subject(reading["location_id"], inputs, reading["fault"], reading["caution"])


def _combined(record: Record, location_id: int) -> Combined:
    query = """SELECT inputs, fault, caution FROM readings
        WHERE location_id = ? AND withdrawal_reason = '' ORDER BY id DESC LIMIT ?"""
    rows = record.rows(query, location_id, MOST_SHOTS).fetchall()[::-1]
    return combine([Stored(json.loads(inputs), *notes) for inputs, *notes in rows])


def _update_specimen(record: Record, region_id: int, specimen: str) -> dict[int, Combined]:
    query = "SELECT id FROM locations WHERE region_id = ? AND specimen = ? AND specimen != ''"
    ids = [row[0] for row in record.rows(query, region_id, specimen)]
    segments = dict(zip(ids, index_segments([_combined(record, i) for i in ids]), strict=True))
    for location_id, segment in segments.items():
        _update(record, location_id, segment)
    return segments


def _update(record: Record, location_id: int, found: Combined) -> None:
    record.update(
        "locations", location_id, **found._asdict() | {"inputs": json.dumps(found.inputs)},
        velocity_m_s=found.velocity_m_s, transmission=found.inputs.get("transmission", 0),
    )  # fmt: skip
