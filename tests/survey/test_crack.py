import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pulsecrete.structures.survey.crack import crack_depths_of
from worded import NoteWith, notes_in

WORKED = {"x_mm": 150, "t1_us": 90.14, "t2_us": 158.11}


def test_the_worked_example_by_command_and_on_the_page(cli, client):
    (row,) = cli("crack", *(f"{name}={value}" for name, value in WORKED.items())).rows
    assert float(row["depth_mm"]) == approx(100, abs=0.05)
    assert ">100</span> mm deep" in client.get("/crack", query_string=WORKED).text


@given(st.floats(50, 300), st.floats(5, 300), st.floats(2500, 5000), st.floats(0, 20))
def test_the_depth_is_that_which_the_pulse_went_round(x, depth, velocity, offset):
    near, far = (offset + 2000 * math.hypot(reach, depth) / velocity for reach in (x, 2 * x))
    found = crack_depths_of({"x_mm": x, "t1_us": near, "t2_us": far, "zero_offset_us": offset})
    assert (found.depth_mm[0], found.velocity_m_s[0]) == approx((depth, velocity))


@pytest.mark.parametrize(
    ("wrong", "expected"),
    [
        ({"t2_us": 190}, NoteWith("no_crack_in_times", ratio=approx(2.11, abs=0.005))),
        ({"t2_us": 80}, NoteWith("no_crack_in_times", ratio=approx(0.89, abs=0.005))),
        ({"x_mm": 300}, NoteWith("implied_velocity")),
        ({"t1_us": "9O"}, NoteWith("unknown_unit", column="t1_us", cell="9O")),
        ({"t1_us": ""}, NoteWith("empty_cell", column="t1_us")),
    ],
)
def test_times_that_no_crack_gives_are_refused(wrong, expected, cli, client):
    result = cli("crack", *(f"{name}={value}" for name, value in (WORKED | wrong).items()))
    assert (result.status, result.rows[0]["depth_mm"]) == (1, "")
    assert expected in notes_in(result.rows[0]["reason"])
    assert expected in notes_in(client.get("/crack", query_string=WORKED | wrong).text)
