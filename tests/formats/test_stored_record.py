"""A record that version 2 wrote, from made-up data. Never regenerate it."""

import shutil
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
