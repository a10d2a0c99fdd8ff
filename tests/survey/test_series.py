"""Sheets with several readings across a row."""

import pytest
from pytest import approx

import pulsecrete
from pulsecrete.core.notes import Voice
from pulsecrete.core.tasks.upv import UPV
from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete.sheets.sheet_files import SheetFile, read_files
from pulsecrete.structures.survey.columns import survey_form
from pulsecrete.structures.survey.survey import Survey
from worded import NoteWith, says

FORM = survey_form(UPV)
ROWS = "A,400,100,80,125\nB,300,75,,"


@pytest.fixture
def values(save):
    def read(table):
        (found,) = read_files([SheetFile(save("s.csv", table), FORM)], ReadOptions())
        return Survey.of_sheet(UPV, found.sheet).values

    return read


@pytest.mark.parametrize(
    "header",
    [
        "Point,Path,Time 1,Time 2,Time 3",
        "Point,Path (mm),Time 1 (µs),Time 2 (µs),Time 3 (µs)",
        "Point,path_mm,t1,t2,t3",
        "Point,path_mm,time_us_1,time_us_2,time_us_3",
        "Point,Path,Transit time (µs),,\n,,1,2,3",
        "Point,Path,Time 1,Time 2,Time 3\n,mm,µs,µs,µs",
    ],
)
def test_times_across_a_row_are_a_places_shots(header, values):
    found = values(f"{header}\n{ROWS}")
    assert found.velocities.tolist() == [4000, 4000]
    assert found.shots.tolist() == [3, 1]


def test_velocities_across_a_row_keep_their_unit(values):
    found = values("Point,V1 (km/s),V2 (km/s)\nA,4.1,4.3")
    assert found.velocities == approx([4200])


def test_a_mean_beside_the_shots_is_left_unread(values):
    found = values("Point,Path,Time 1,Time 2,Time 3,Mean time,Velocity\nA,400,100,80,125,102,3934")
    assert found.velocities.tolist() == [4000]
    assert not found.has_refused_shot.any()


def test_spacings_and_times_across_a_row_are_a_traverse(values):
    header = "Point,Method,L1,t1,L2,t2,L3,t3,L4,t4"
    found = values(f"{header}\nA,Indirect,100,35,200,60,300,85,400,")
    assert found.velocities == approx([4000])
    assert not found.has_refused_shot.any()


def test_an_unreadable_time_refuses_its_own_shot(values):
    found = values("Point,Path,Time 1,Time 2\nA,400,100,1OO\nB,400,,")
    assert found.has_refused_shot.tolist() == [True, True]
    assert found.shots.tolist() == [1, 0]


def test_times_need_a_path(values):
    with pytest.raises(pulsecrete.InputError, match=r"s\.csv: No column gives"):
        values("Point,Time 1,Time 2\nA,100,101")


def test_python_takes_them_too():
    sheet = FORM.read_columns({"path_mm": 400, "Time 1": [100, 80], "Time 2": [100, None]})
    assert sheet.readings.column("velocity_m_s").tolist() == [4000, 4000, 5000]
    assert sheet.rows.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("impacts", "rebound", "expected"),
    [
        ([36, 38, 40, 40, 41, 42, 43, 44, 44, 45], 41.5, ""),
        ([20, 21, 40, 40, 40, 40, 40, 40, 40, 40], 40, ""),
        (
            [20, 21, 22, 40, 40, 40, 40, 40, 40, 40],
            None,
            NoteWith("impacts_scatter", far=3, impacts=10),
        ),
        ([40] * 8 + ["", "x"], None, NoteWith("too_few_impacts", impacts=8)),
    ],
)
def test_impacts_give_their_median_if_they_agree(impacts, rebound, expected, values):
    row = {"velocity_m_s": 4000} | {f"R{n}": impact for n, impact in enumerate(impacts, start=1)}
    found = values([row])
    assert found.readings.row(0).get("rebound") == rebound
    assert says(Voice().joined(found.readings.cautions[0]), expected)
    assert found.velocities.tolist() == [4000]


def test_a_slip_in_a_position_or_a_rebound_refuses_no_shot(values):
    found = values([{"velocity_m_s": 4000, "x": "C", "rebound": 400}])
    assert found.readings.row(0) == {"velocity_m_s": 4000, "refused_rebound": 1}
    assert len(found.readings.cautions[0]) == 2
