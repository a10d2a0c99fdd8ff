"""A plant over time, on made-up batches. They test the rules, and not the accuracy."""

import datetime
import json

import numpy as np
import pytest

import made_up
import pulsecrete
from made_up import MIX

RAC = pulsecrete.load("rac")
FIRST_DAY = datetime.date(2026, 1, 1)


def production(*periods, seed=0, mixes=6):
    """A batch a day. Each period is a number of batches and their level."""
    random = np.random.default_rng(seed)
    levels = np.concatenate([np.full(count, level) for count, level in periods])
    count = len(levels)
    mix = random.integers(mixes, size=count)
    recipes = made_up.mixes(mixes, 0)
    table = {name: recipes[name][mix] for name in (*without(MIX, "age_days"), "fly_ash")}
    table["age_days"] = np.full(count, 28)
    strengths = RAC.predict(table).strength_mpa * levels * np.exp(random.normal(0, 0.05, count))
    return table | {
        "batch": np.array([f"B{day + 1}" for day in range(count)]),
        "date": np.array([str(FIRST_DAY + datetime.timedelta(day)) for day in range(count)]),
        "measured_mpa": strengths.round(1),
    }


def rows(table, chosen):
    return {name: values[chosen] for name, values in table.items()}


def without(table, *names):
    return {name: values for name, values in table.items() if name not in names}


def write(table, path):
    lines = [table, *zip(*table.values(), strict=True)]
    path.write_text("\n".join(",".join(map(str, line)) for line in lines))


def calibrated(table):
    return RAC.calibrate(table, "cylinder")


def codes(plant):
    return [note.code for note in plant.notes]


def level_today(plant):
    mixes = without(production((50, 1)), "batch", "date", "measured_mpa")
    return np.mean(RAC.predict(mixes, plant).strength_mpa / RAC.predict(mixes).strength_mpa)


DROPPED = production((200, 1), (30, 0.87))


@pytest.mark.parametrize(
    "table",
    [
        DROPPED,
        rows(DROPPED, np.argsort(DROPPED["measured_mpa"])),
        without(DROPPED, "date"),
        without(DROPPED, "batch"),
        without(DROPPED, "date", "batch"),
        without(rows(DROPPED, slice(None, None, -1)), "date"),
        DROPPED | {"batch": DROPPED["cement"].astype(str)},
    ],
    ids=["dated", "sorted", "in order", "unnamed", "bare", "newest first", "named by mix"],
)
def test_a_drop_is_named_and_estimates_are_for_today(table):
    plant = calibrated(table)
    (change,) = plant.changes
    assert change.number == pytest.approx(201, abs=2)
    assert change.percent == pytest.approx(-13, abs=2.5)
    day = FIRST_DAY + datetime.timedelta(change.number - 1)
    assert change.date == (day if "date" in table else None)
    assert codes(plant) == ["level_changed"]
    assert level_today(plant) == pytest.approx(0.87, abs=0.02)
    assert RAC.predict(MIX, plant).cores == plant.values.cores == 230


def test_the_history_has_each_result_at_its_own_level_and_at_todays():
    history = calibrated(rows(DROPPED, slice(None, None, -1))).history
    assert [str(past.date) for past in history] == DROPPED["date"].tolist()
    measured, then, today = np.array([past[3:6] for past in history]).T
    assert measured == pytest.approx(DROPPED["measured_mpa"])
    assert np.mean(measured[:200] / then[:200]) == pytest.approx(1, abs=0.01)
    assert np.mean(today[:200] / measured[:200]) == pytest.approx(0.87, abs=0.02)
    assert today[-1] == then[-1]


def test_a_drop_that_passed_is_two_changes():
    plant = calibrated(production((80, 1), (40, 0.85), (60, 1)))
    assert [change.number for change in plant.changes] == pytest.approx([81, 121], abs=3)
    assert level_today(plant) == pytest.approx(1, abs=0.02)


def test_a_slow_decline_is_followed():
    plant = calibrated(production(*((1, level) for level in np.linspace(1, 0.8, 200))))
    assert level_today(plant) == pytest.approx(0.8, abs=0.035)


@pytest.mark.parametrize("seed", range(5))
def test_a_steady_plant_is_told_of_no_change(seed):
    plant = calibrated(production((200, 1), seed=seed))
    assert codes(plant) == []
    assert level_today(plant) == pytest.approx(1, abs=0.02)


def test_a_fall_in_doubt_lowers_the_bound_and_a_rise_in_doubt_raises_nothing():
    fallen, steady, risen = (calibrated(production((100, 1), (3, x))) for x in (0.85, 1, 1.15))
    assert fallen.changes == risen.changes == []
    assert level_today(fallen) < level_today(steady) - 0.05
    assert level_today(risen) < level_today(steady) + 0.01


@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_mistyped_last_result_is_an_outlier_and_no_change(factor):
    plant = calibrated(production((100, 1), (1, factor)))
    assert plant.changes == []
    assert [past.number for past in plant.history if past.outlier] == [101]


def with_slip(table, row, factor):
    strengths = table["measured_mpa"].copy()
    strengths[row] *= factor
    return table | {"measured_mpa": strengths}


@pytest.mark.parametrize("factor", [0.1, 0.5, 2, 10])
@pytest.mark.parametrize("row", [2, -3, -1])
def test_one_mistyped_result_does_not_hide_a_fall(row, factor):
    plant = calibrated(with_slip(production((60, 1), (10, 0.85)), row, factor))
    (change,) = plant.changes
    assert change.percent == pytest.approx(-15, abs=2)
    assert level_today(plant) == pytest.approx(0.84, abs=0.04)


@pytest.mark.parametrize("factor", [0.1, 10])
def test_a_misplaced_decimal_mark_is_named_and_sways_nothing(factor):
    table = production((4, 1))
    plant = calibrated(with_slip(table, 3, factor))
    (note,) = plant.warnings
    assert (note.code, note.result) == ("mistyped_result", "batch B4 (row 4) at 28 days")
    assert note.expected_mpa == pytest.approx(table["measured_mpa"][3], rel=0.15)
    assert level_today(plant) == pytest.approx(level_today(calibrated(rows(table, slice(3)))))
    assert len(plant.record.cores.rows) == 4


def test_two_very_weak_batches_in_a_row_are_no_slip():
    assert calibrated(production((40, 1), (2, 0.2))).count == 42


@pytest.mark.parametrize("level", [0.5, 0.2])
def test_a_collapse_is_followed_all_the_way(level):
    assert level_today(calibrated(production((40, 1), (5, level)))) == pytest.approx(level, rel=0.1)


def test_a_turn_to_a_mix_that_the_model_overrates_is_no_change():
    table = production((150, 1))
    is_new = table["cement"] == table["cement"].max()
    table["measured_mpa"] = table["measured_mpa"] * np.where(is_new, 0.88, 1)
    turned = rows(table, np.argsort(is_new, kind="stable")) | {"date": table["date"]}
    assert calibrated(turned).changes == []


@pytest.mark.parametrize(
    "keys", [["measured_mpa"], ["cement"], ["measured_mpa", "cement"]], ids=" within ".join
)
@pytest.mark.parametrize("mixes", [2, 6])
def test_a_sorted_sheet_with_no_dates_shows_no_change(keys, mixes):
    table = without(production((120, 1), mixes=mixes), "date")
    plant = calibrated(rows(table, np.lexsort([table[key] for key in keys])))
    assert codes(plant) == ["order_is_not_time"]
    assert level_today(plant) == pytest.approx(level_today(calibrated(table)), abs=0.01)


def test_undated_series_of_trials_are_no_change():
    trials = production((30, 1), (30, 0.8), mixes=5000)
    assert codes(calibrated(without(trials, "date"))) == ["order_is_not_time"]
    assert codes(calibrated(trials)) == ["level_changed"]


@pytest.mark.parametrize("lacking", [(), ("batch",), ("batch", "date")])
def test_rows_pasted_twice_are_named_and_count_once(lacking):
    table = without(production((60, 1)), *lacking)
    once, twice = calibrated(table), calibrated(rows(table, np.r_[:60, 40:50]))
    (note,) = twice.notes
    assert (note.code, len(note.rows), twice.count) == ("pasted_twice", 10, 60)
    assert twice.device_values == pytest.approx(once.device_values)


def test_one_named_line_twice_is_pasted_but_two_equal_cubes_are_not():
    table = production((8, 1))
    assert codes(calibrated(rows(table, np.r_[:8, 3]))) == ["pasted_twice"]
    cubes = rows(table, np.arange(8).repeat(2))
    cubes["measured_mpa"][3::2] += 1
    assert codes(calibrated(cubes)) == []


def test_the_date_of_casting_is_taken_in_the_order_that_keeps_dates_together():
    table = without(production((3, 1)), "date")
    table |= {"Date tested": ["2026-04-28"] * 3, "Date cast": ["3/1/26", "3/2/26", "3/3/26"]}
    dates = [str(past.date) for past in calibrated(table).history]
    assert dates == ["2026-03-01", "2026-03-02", "2026-03-03"]


def test_a_date_that_cannot_be_read_is_named_and_takes_the_one_above(cli, tmp_path):
    sheet, path = tmp_path / "batches.csv", tmp_path / "plant.json"
    write(production((2, 1)) | {"date": ["2026-01-05", "2026-31-31"]}, sheet)
    done = cli("calibrate", "rac", sheet, "--basis", "cube", "--out", path)
    assert "unreadable_batch_dates" in done.codes
    assert [str(past.date) for past in RAC.load_site(path).history] == ["2026-01-05"] * 2


def test_the_commands_name_the_change_and_the_file_keeps_the_dates(cli, tmp_path):
    sheet, path, materials = (tmp_path / name for name in ("b.csv", "plant.json", "materials.csv"))
    write(DROPPED, sheet)
    done = cli("calibrate", "rac", sheet, "--basis", "cylinder", "--out", path)
    assert "level_changed" in done.codes
    assert done.rows[0]["date"] == json.loads(path.read_text())["cores"]["rows"][0]["date"]
    assert RAC.load_site(path).values.packed() == pytest.approx(calibrated(DROPPED).values.packed())

    materials.write_text(
        "material,density_kg_m3,price_per_t\n"
        "cement,3150,120\nwater,1000,1\nnca,2650,15\nrca,2400,9\nnfa,2620,14\nfly_ash,2300,50\n"
    )
    goal = ["--materials", materials, "--strength", 25, "--minimise", "cost"]
    assert "level_changed" in cli("design", "rac", *goal, "--site", path).codes
