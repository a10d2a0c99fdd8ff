import json

import numpy as np
import onnxruntime
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pulsecrete
from made_up import MIX, REPOSITORY, write_csv
from pulsecrete.core.modelfile.shipped import SHIPPED, model_path
from worded import NoteWith, codes_in, notes_in, says

UPV, RAC = pulsecrete.load("upv"), pulsecrete.load("rac")
ESTIMATE_COLUMNS = ["strength_mpa", "lower_mpa", "upper_mpa", "status", "cores", "reason"]


def test_one_reading_has_every_column_of_an_estimate(cli):
    result = cli("predict", "upv", "velocity_m_s=4200", "age_days=28")
    (row,) = result.rows
    assert list(row) == ["velocity_m_s", "age_days", *ESTIMATE_COLUMNS]
    assert float(row["lower_mpa"]) < float(row["strength_mpa"]) < float(row["upper_mpa"])
    assert (result.status, row["status"], row["cores"], row["reason"]) == (0, "screening", "0", "")


def test_scalars_sequences_and_frames_agree():
    columns = {"velocity_m_s": [4200, 3900], "age_days": [28, 28], "in_situ": [True, True]}
    expected = UPV.predict(columns).strength_mpa
    assert np.array_equal(UPV.predict(pandas.DataFrame(columns)).strength_mpa, expected)
    scalars = columns | {"age_days": 28, "in_situ": "yes"}
    assert np.array_equal(UPV.predict(scalars).strength_mpa, expected)


def test_no_rows_give_no_estimates():
    assert len(UPV.predict({"velocity_m_s": []})) == 0


def test_velocity_comes_from_path_time_and_zero_offset():
    timed = UPV.predict({"path_mm": 420, "time_us": 102.5, "zero_offset_us": 2.5})
    assert timed.strength_mpa == pytest.approx(UPV.predict({"velocity_m_s": 4200}).strength_mpa)


@pytest.mark.parametrize(
    ("model", "row", "expected"),
    [
        (UPV, {"velocity_m_s": 4.2}, "looks like km/s"),
        (UPV, {"velocity_m_s": 13800}, "looks like ft/s"),
        (UPV, {"velocity_m_s": None}, NoteWith("all_empty", columns=("velocity_m_s", "rebound"))),
        (UPV, {"velocity_m_s": np.inf}, "velocity_m_s is"),
        (UPV, {"velocity_m_s": "fast"}, NoteWith("not_a_number")),
        (UPV, {"velocity_m_s": 4200, "water_cement_ratio": 45}, "water_cement_ratio is 45"),
        (UPV, {"velocity_m_s": 4200, "transmission": "sideways"}, "direct, semi-direct"),
        (UPV, {"velocity_m_s": 4200, "concrete_type": "Lightweight"}, "lwac"),
        (
            UPV,
            {"velocity_m_s": 4200, "path_mm": 300, "time_us": 80},
            NoteWith("velocities_disagree", derived_m_s=3750),
        ),
        (UPV, {"path_mm": 0.42, "time_us": 0.1}, "path_mm is 0.42"),
        (UPV, {"path_mm": -420, "time_us": -100}, "path_mm is -420"),
        (RAC, MIX | {"slag": -5}, "cannot be negative"),
        (RAC, MIX | {"nca": 0, "rca": 0}, "total mass is 1275"),
        (
            RAC,
            MIX | {"nfa": 20, "rfa": 30, "nca": 1200},
            NoteWith("outside_limits", column="total sand", value=50),
        ),
        (RAC, MIX | {"age_days": 7300}, "age_days is 7300"),
    ],
)
def test_a_misleading_row_is_refused_with_its_reason(model, row, expected):
    result = model.predict(row)
    assert result.status[0] == "refused"
    assert says(result.reason[0], expected)
    assert np.isnan([result.strength_mpa, result.lower_mpa, result.upper_mpa]).all()


def test_status_follows_the_two_ranges_in_the_metadata():
    age = next(entry for entry in RAC.metadata.inputs if entry.name == "age_days")
    ages = [age.range[1], age.range[1] + 0.01, age.limits[1], age.limits[1] + 0.01]
    result = RAC.predict(MIX | {"age_days": ages})
    assert list(result.status) == ["screening", "extrapolated", "extrapolated", "refused"]
    assert NoteWith("outside_training", value=90.01, range=(1, 90), unit="days") in notes_in(
        result.reason[1]
    )


def test_a_short_path_is_scored_with_a_caution():
    result = UPV.predict({"path_mm": 120, "time_us": 28, "max_aggregate_mm": [20, 25]})
    assert list(result.status) == ["screening"] * 2
    assert ["short_path" in codes_in(reason) for reason in result.reason] == [False, True]


def test_an_empty_addition_means_none_and_the_command_says_so(cli):
    none = RAC.predict(MIX | {"slag": [0, None]}).strength_mpa
    assert none[0] == none[1]
    assert "slag" in cli("predict", "rac", *(f"{k}={v}" for k, v in MIX.items())).err


def test_exit_statuses(cli):
    some = cli("predict", "upv", REPOSITORY / "examples" / "survey.csv")
    assert (some.status, "Refused 1 of 6" in some.err) == (0, True)
    assert cli("predict", "upv", "velocity_m_s=4.2").status == 1
    assert cli("predict", "upv", "age_days=28").status == 2
    assert cli("predict", "upv", "absent.csv").status == 2
    assert cli("predict", "absent", "velocity_m_s=4200").status == 2
    assert cli("absent").status == 2


@pytest.mark.parametrize("name", SHIPPED)
def test_a_bare_session_gives_the_commands_strengths(name, cli, tmp_path):
    session = onnxruntime.InferenceSession(model_path(name))
    inputs = json.loads(session.get_modelmeta().custom_metadata_map["pulsecrete"])["inputs"]
    if name.startswith("upv"):
        table = {"velocity_m_s": [*np.linspace(2500, 5400, 299), 4.2], "age_days": [28] * 300}
    else:
        table = {key: [value] * 300 for key, value in MIX.items()}
        table["cement"] = [*np.linspace(250, 500, 299), -1]
    features = np.array([table.get(entry["name"], [np.nan] * 300) for entry in inputs]).T.copy()
    (bare,) = session.run(["strength_mpa"], {"features": features})
    rows = cli("predict", name, write_csv(tmp_path / "rows.csv", table), "--format", "json").json
    printed = np.array([row["strength_mpa"] for row in rows], dtype=float)
    np.testing.assert_allclose(bare, printed, rtol=0, atol=1e-4)
    assert np.isnan(bare).tolist() == [False] * 299 + [True]


@given(st.lists(st.floats(), min_size=1, max_size=6), st.floats())
def test_any_number_gives_ordered_bounds_or_a_reason(velocities, age):
    result = UPV.predict({"velocity_m_s": velocities, "age_days": age})
    refused = result.status == "refused"
    assert np.array_equal(refused, np.isnan(result.strength_mpa))
    assert all(result.reason[refused])
    assert (result.lower_mpa[~refused] > 0).all()
    assert (result.lower_mpa <= result.upper_mpa)[~refused].all()


def test_models_lists_inputs_ranges_and_unseen_study_error(cli):
    described = {model["name"]: model for model in cli("models", "--format", "json").json}
    assert set(described) == {"upv", "rac", "upv-convgru", "rac-stack"}
    assert {model["error"]["split"] for model in described.values()} == {"study"}
    table = cli("models", "--format", "table").out
    assert "effective water" in table
    assert "normal-weight" in table
    assert {row["model"] for row in cli("models").rows} == set(described)


def test_shipped_models_are_under_3_mb():
    assert max(model_path(name).stat().st_size for name in SHIPPED) < 3_000_000
