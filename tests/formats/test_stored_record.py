"""A record that version 2 wrote, from made-up data. Never regenerate it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest import approx

from pulsecrete.core.notes import Voice
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of
from surveys import FROM_LINE

STRENGTHS = [25.7723, 26.9296, 30.0225, 31.9463, 34.2413, 36.3538, 39.7545, 41.8233]


@pytest.fixture
def record(tmp_path):
    """Eight cored places, the first with a correction, and an excluded place with a fault."""
    stored = Path(__file__).parent / "v2" / "record.db"
    with Record(Path(shutil.copy(stored, tmp_path))) as opened:
        yield opened


def test_its_cores_give_the_same_strengths(record):
    (region,) = regions_of(record, 1)
    assert region.findings[0].estimates.strength_mpa[:8] == approx(STRENGTHS, abs=0.001)
    assert region.assessments[0].characteristic_mpa == approx(FROM_LINE, abs=0.005)


def test_its_correction_keeps_the_old_value_and_its_turn(record):
    old = record.readings.get(1)
    assert old.inputs["velocity_m_s"] == 3100
    assert old.withdrawal_reason == "typed 1 for 8"
    assert record.readings.get(old.replaced_by).turn == old.turn


def test_its_fault_and_its_exclusion_are_read(record):
    faulty = record.readings.get(10)
    assert "time_us is 'no signal'" in Voice().joined(faulty.faults)
    assert faulty.place.exclusion == "honeycomb, repaired"


# Every fault that version 2 could store, as it wrote them.
CELL = {"column": "time_us", "cell": "x"}
FAULTS_OF_VERSION_2 = {
    "not_a_number": {"code": "NotANumber"} | CELL,
    "unknown_unit": {"code": "UnknownUnit"} | CELL,
    "not_an_amount": {"code": "NotAnAmount"} | CELL,
    "percent_cell": {"code": "PercentCell", "unit": "us"} | CELL,
    "ambiguous_number": {"code": "AmbiguousNumber", "as_decimal": 1.2, "as_thousands": 1200} | CELL,
    "unknown_category": {"code": "UnknownCategory", "choices": ["direct"]} | CELL,
    "uncalculated_formula": {"code": "UncalculatedFormula", "column": "time_us"},
    "too_many_cells": {"code": "TooManyCells", "cells": 4, "width": 3},
    "summary_row": {"code": "SummaryRow", "word": "Max"},
    "empty_cell": {"code": "EmptyCell", "column": "time_us"},
    "impossible": {"code": "Impossible", "column": "time_us", "value": 1}
    | {"limits": [3, 9], "unit": "us"},
    "velocities_disagree": {"code": "VelocitiesDisagree", "stated_m_s": 1, "derived_m_s": 1e999},
    "other_concrete": {"code": "OtherConcrete", "stated": "LC", "is_lightweight": True}
    | {"column": "Type"},
    "other_temperature": {"code": "OtherTemperature", "column": "T", "stated": "-5"}
    | {"celsius": -5, "limits": [0, 60]},
    "no_segregation_index": {"code": "NoSegregationIndex", "specimen": "S1"},
    "worded_fault": {"code": "WordedFault", "words": "no signal"},
}


def test_every_fault_of_version_2_opens(tmp_path):
    path = Path(shutil.copy(Path(__file__).parent / "v2" / "record.db", tmp_path))
    with closing(sqlite3.connect(path)) as db, db:
        stored = json.dumps(list(FAULTS_OF_VERSION_2.values()))
        db.execute("UPDATE readings SET faults = ? WHERE id = 10", [stored])
    with Record(path) as opened:
        faults = opened.readings.get(10).faults
    assert [fault.code for fault in faults] == list(FAULTS_OF_VERSION_2)
    assert all(map(Voice().words, faults))
