"""A deep carbonation front cautions a rebound number until cores calibrate it."""

import pulsecrete

UPV = pulsecrete.load("upv")
CORES = {"velocity_m_s": [3900, 4100, 4300], "rebound": [30, 34, 38], "measured_mpa": [20, 25, 31]}


def codes(estimates):
    return [[note.code for note in estimates.at(row).notes] for row in range(len(estimates))]


def test_only_a_rebound_number_over_more_than_5_mm_is_cautioned():
    rows = {"velocity_m_s": [4100] * 3, "rebound": [34, 34, None], "carbonation_mm": [5.5, 5, 30]}
    assert codes(UPV.predict(rows)) == [["carbonated"], [], []]


def test_cores_lift_the_caution():
    row = {"velocity_m_s": 4100, "rebound": 34, "carbonation_mm": 30}
    assert codes(UPV.predict(row, UPV.calibrate(CORES, "cylinder"))) == [[]]


def test_an_unreadable_depth_is_shown_and_refuses_nothing():
    found = UPV.predict({"velocity_m_s": [4100], "Carbonation depth (mm)": ["<5"]})
    assert found.scored.all()
    assert [note.values["column"] for note in found.notes[0]] == ["carbonation_mm"]
