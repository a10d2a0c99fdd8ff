"""A plant's calibration, on made-up batches. They test the arithmetic, and not the accuracy."""

import json
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import made_up
import pulsecrete
from made_up import MIX
from pulsecrete.calibration import process
from pulsecrete.calibration.arithmetic import DriftingCurve
from pulsecrete.calibration.covariance import Observations
from pulsecrete.calibration.device_values import MOST_ANCHORS, FitValues, packed_root
from pulsecrete.calibration.drift import COORDINATES, coordinates_of, drift_variances, drifting
from pulsecrete.core.errors import InputError
from pulsecrete.core.groups import Groups
from worded import NoteWith, notes_in, raises_note, says

RAC = pulsecrete.load("rac")
AMOUNTS = {name: value for name, value in MIX.items() if name != "age_days"}
SHEET = """\
Batch,Cement,Water,NCA,RCA,Sand,7 day,28 day
B1,350,175,550,500,750,31.5,44
B2,350,175,550,500,750,29.5,42
B3,300,175,550,500,790,24,35
B4,420,170,550,500,700,41,54
B5,350,175,550,500,750,27,
B6,350,175,550,500,750,,
"""


def batches(count, seed=0, mixes=None, ages=(7, 28)):
    """Named batches of a plant whose recycled aggregate harms most at half replacement."""
    random = np.random.default_rng(seed)
    table = made_up.mixes(mixes or count, 0 if mixes else seed)
    mix = random.integers(mixes, size=count) if mixes else np.arange(count)
    batch = np.arange(count).repeat(len(ages))
    table = {name: table[name][mix][batch] for name in (*AMOUNTS, "fly_ash")}
    table["age_days"] = np.tile(ages, count)
    bend = -0.2 * np.sin(np.pi * table["rca"] / 1000)
    scatter = random.normal(0, 0.06, count)[batch] + random.normal(0, 0.025, len(batch))
    strength = RAC.predict(table).strength_mpa * np.exp(0.1 + bend + scatter)
    return table | {"batch": np.char.add("B", batch.astype(str)), "measured_mpa": strength}


def width(found):
    return np.log(found.upper_mpa / found.lower_mpa)


def inside(found, measured):
    return np.mean((found.lower_mpa <= measured) & (measured <= found.upper_mpa))


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "batches.csv").write_text(SHEET)
    return tmp_path / "batches.csv"


@pytest.fixture
def plant(cli, sheet, tmp_path):
    cli("calibrate", "rac", sheet, "--basis", "cube", "--out", tmp_path / "plant.json")
    return tmp_path / "plant.json"


class Textbook:
    """The same process with its sizes fixed, by its whole covariance matrix."""

    def __init__(self, seed):
        site_prior = RAC.metadata.site_prior
        unlimited = (None,) * len(site_prior.terms)
        self.prior = prior = replace(
            site_prior, noise_spread=1e-6, lowest=unlimited, highest=unlimited
        )
        table = batches(9, seed, ages=(3, 28, 90))
        features = np.column_stack([table.get(name, np.zeros(27)) for name in RAC.input_names])
        self.estimate, self.terms, self.noise = RAC.file.site_outputs(features.astype(float))
        self.residuals, self.batch = (
            np.log(table["measured_mpa"] / self.estimate),
            np.arange(27) // 3,
        )
        self.place = coordinates_of(COORDINATES, RAC.input_names, features)
        scaled = self.place / prior.plant.lengths_of(COORDINATES)
        distance = 3**0.5 * np.linalg.norm(scaled[:, None] - scaled, axis=2)
        some = self.terms[:, drifting(prior)]
        shares = (self.batch[:, None] == self.batch) * prior.plant.batch_noise**2
        self.covariance = (
            prior.plant.site_scale**2 * self.terms @ prior.covariance @ self.terms.T
            + (1 + distance) * np.exp(-distance) * (some * drift_variances(prior) @ some.T)
            + (shares + np.eye(27) * prior.plant.result_noise**2) * np.outer(self.noise, self.noise)
        )

    def given(self, known):
        """The other results' mean and deviation."""
        mean, across = self.terms @ self.prior.mean, self.covariance[known][:, ~known]
        gains = np.linalg.solve(self.covariance[known][:, known], across)
        variance = np.diag(self.covariance)[~known] - (gains * across).sum(axis=0)
        return mean[~known] + (self.residuals - mean)[known] @ gains, np.sqrt(variance)

    def process(self, count):
        columns = (self.terms, self.place, self.residuals, self.noise, self.estimate)
        groups = Groups(self.batch[: 3 * count], count)
        results = Observations(*(c[: 3 * count] for c in columns), groups)
        return process.Process(self.prior, RAC.metadata.layout, results)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("count", [1, 6])
def test_estimates_are_those_of_the_textbooks_gaussian_process(count, seed, monkeypatch):
    monkeypatch.setattr(process, "_MOST_STEPS", 0)
    textbook = Textbook(seed)
    fitted, new = textbook.process(count), textbook.batch >= count
    mean, covariance, noise_ratio = fitted.posterior
    fit = FitValues(None, None, None, None, noise_ratio, mean, packed_root(covariance))
    curve = DriftingCurve(textbook.prior, *fitted.values(), textbook.place[new])
    variance = curve.variance(fit, textbook.terms[new]) + noise_ratio * textbook.noise[new] ** 2
    found = curve.shift(fit, textbook.terms[new]), np.sqrt(variance)
    np.testing.assert_allclose(found, textbook.given(~new), atol=1e-5)


def test_a_check_leaves_its_whole_batch_out(monkeypatch):
    monkeypatch.setattr(process, "_MOST_STEPS", 0)
    textbook = Textbook(0)
    expected = np.hstack([textbook.given(textbook.batch != batch) for batch in range(9)])
    np.testing.assert_allclose(textbook.process(9).left_out(), expected, atol=1e-5)


def test_many_cubes_of_one_batch_say_less_than_as_many_batches():
    cubes = MIX | {"measured_mpa": [39, 41, 40, 42, 38, 40]}
    one = RAC.calibrate(cubes, "cube")
    six = RAC.calibrate(cubes | {"batch": list("ABCDEF")}, "cube")
    assert [site.batches.count for site in (one, six)] == [1, 6]
    assert width(RAC.predict(MIX, one)) > 1.15 * width(RAC.predict(MIX, six))


@pytest.mark.parametrize("mixes", [12, None], ids=["twelve mixes", "no two alike"])
def test_thousands_of_batches_are_learnt_with_bounds_that_hold(mixes):
    table, later = batches(3000, 1, mixes), batches(1500, 2, mixes)
    site = RAC.calibrate(table, "cylinder")
    found = RAC.predict(later, site)
    assert np.std(np.log(later["measured_mpa"] / found.strength_mpa)) < 0.07  # the scatter is 0.065
    assert 0.89 < inside(found, later["measured_mpa"]) < 0.94
    assert len(site.values.anchors.weights) <= MOST_ANCHORS
    assert not found.notes.keys() & set(np.flatnonzero(found.status == "calibrated"))

    early, late = later["measured_mpa"].reshape(-1, 2).T
    at_28_days = {name: values[1::2] for name, values in later.items()}
    found = RAC.predict(at_28_days | {"early_mpa": early}, site)
    assert np.std(np.log(late / found.strength_mpa)) < 0.04  # the least possible is 0.034
    assert 0.88 < inside(found, late) < 0.95


def test_a_plant_with_mixes_enough_learns_which_ingredient_matters():
    few, many = (RAC.calibrate(batches(count), "cube").values.drift for count in (5, 150))
    change = dict(zip(COORDINATES, many.lengths / few.lengths, strict=True))
    assert min(change, key=change.get) == "rca share"


def test_one_batch_of_thousands_of_results_needs_no_square_matrix():
    ages = np.linspace(3, 90, 3000)
    table = AMOUNTS | {"age_days": ages, "measured_mpa": 20 * ages**0.2}
    tracemalloc.start()
    site = RAC.calibrate(table, "cube")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 3000**2 / 4
    assert RAC.predict(MIX, site).strength_mpa == pytest.approx(20 * 28**0.2, rel=0.02)


@given(st.integers(0, 99))
def test_the_order_of_the_results_does_not_matter(seed):
    table = batches(6, seed)
    order = np.random.default_rng(seed).permutation(12)
    shuffled = {name: values[order] for name, values in table.items()}
    first, second = (RAC.predict(MIX, RAC.calibrate(each, "cube")) for each in (table, shuffled))
    assert first.lower_mpa == pytest.approx(second.lower_mpa, abs=1e-6)


def test_estimates_come_on_the_basis_that_was_given():
    table = batches(4)
    as_cubes = table | {"measured_mpa": table["measured_mpa"] / 0.82}
    cylinders = RAC.predict(MIX, RAC.calibrate(table, "cylinder"))
    cubes = RAC.predict(MIX, RAC.calibrate(as_cubes, "cube"))
    assert (cylinders.basis, cubes.basis) == ("cylinder", "cube")
    assert cubes.strength_mpa == pytest.approx(cylinders.strength_mpa / 0.82)
    assert cubes.lower_mpa == pytest.approx(cylinders.lower_mpa / 0.82)
    assert RAC.predict(MIX).basis == "100 x 200 mm cylinder"


def test_one_column_never_holds_both_cubes_and_cylinders():
    north = RAC.calibrate(batches(3) | {"region": "North"}, "cube")
    south = RAC.calibrate(batches(3) | {"region": "South"}, "cylinder")
    elsewhere = RAC.predict(MIX | {"region": "South"}, north)
    assert elsewhere.strength_mpa == pytest.approx(RAC.predict(MIX).strength_mpa / 0.82)
    assert NoteWith("of_another_region", regions=("North",)) in notes_in(elsewhere.reason[0])
    with raises_note(InputError, "several_bases"):
        RAC.predict(MIX | {"region": "South"}, [north, south])


def test_suggested_batches_of_another_region_are_on_cubes_too(cli, plant):
    mix = [f"{name}={value}" for name, value in MIX.items()]
    (row,) = cli("suggest", "rac", *mix, "region=South", "--site", plant).rows
    assert float(row["strength_mpa"]) == pytest.approx(RAC.predict(MIX).strength_mpa / 0.82, 1e-4)


def test_a_site_of_cubes_from_version_1_says_that_its_basis_has_changed(plant):
    plant.write_text(json.dumps(json.loads(plant.read_text()) | {"format_version": 1}))
    assert [note.code for note in RAC.load_site(plant).origin_notes] == ["now_on_cubes"]


def test_the_commands_and_the_file_speak_of_batches(cli, sheet, tmp_path):
    sheet.write_text(SHEET.replace("24,35", "24,17.5"))
    plant = tmp_path / "plant.json"
    unstated = cli("calibrate", "rac", sheet, "--out", plant)
    made = cli("calibrate", "rac", sheet, "--basis", "cube", "--out", plant)
    young = cli("predict", "rac", sheet, "age_days=1", "--site", plant)
    assert "--basis cube" in unstated.err
    assert "Calibrated on 9 results of 5 batches. Basis: cube." in made.err
    assert NoteWith("not_tested_yet", rows=("line 7",)) in made.notes
    slip = NoteWith("outlying_result", result="batch B3 (line 4) at 28 days", measured_mpa=17.5)
    assert slip in made.notes
    assert [row["batch"] for row in made.rows if row["outlier"] == "True"] == ["B3"]
    assert "Basis: cube." in young.err
    stored = json.loads(plant.read_text())
    said = [unstated.err, made.err, young.err, young.rows[0]["reason"], stored["margins"]]
    assert not re.findall(r"\bcores?\b|screening|m/s", " ".join([*said, *stored["notes"]]))


def test_a_result_at_twenty_years_is_left_out_and_an_impossible_mix_stops_the_work():
    table = AMOUNTS | {"age_days": [28, 7300], "measured_mpa": [40, 52]}
    site = RAC.calibrate(table, "cube")
    assert site.record.notes == ("Left out 1 result at 7300 days, which the model refuses.",)
    assert RAC.predict(MIX, site).cores == [1]
    with raises_note(InputError, "unusable_result", result="row 1 at 28 days") as caught:
        RAC.calibrate(table | {"cement": 35}, "cube")
    assert NoteWith("outside_limits", column="cement", value=35) in caught.value.cause.reasons


def test_an_early_result_says_what_it_would_among_the_batches(monkeypatch):
    """A batch that was tested at 7 days in the calibration is not counted twice."""
    monkeypatch.setattr(process, "_MOST_STEPS", 0)
    table = {name: values[:-1] for name, values in batches(10).items()}
    earlier = {name: values[:-1] for name, values in table.items()}
    row = {name: values[-1] for name, values in table.items()}
    row |= {"age_days": 28, "early_mpa": row["measured_mpa"]}
    known, new = (RAC.predict(row, RAC.calibrate(each, "cube")) for each in (table, earlier))
    assert known.strength_mpa == pytest.approx(new.strength_mpa, rel=0.002)
    assert width(known) == pytest.approx(width(new), rel=0.05)


def test_the_estimate_rises_with_the_early_result_and_follows_a_failed_batch_down(plant):
    site = RAC.load_site(plant)
    found = RAC.predict(MIX | {"early_mpa": np.linspace(10, 50, 81)}, site)
    assert (np.diff(found.strength_mpa) > 0).all()
    assert found.strength_mpa[0] < 10 * 1.5  # the plant's batches gain 1.3 to 1.46 times
    assert found.status[[0, 40, 80]].tolist() == ["extrapolated", "calibrated", "extrapolated"]
    assert NoteWith("surprising_early_result", measured_mpa=10) in notes_in(found.reason[0])
    assert width(found)[40] < width(RAC.predict(MIX, site))


def test_the_command_takes_the_early_age_from_a_header(cli, sheet, plant):
    sheet.write_text(SHEET.replace("7 day", "14 day"))
    result = cli(
        "predict", "rac", sheet, "age_days=28", "--column=14 day=early_mpa", "--site", plant
    )
    early = {"early_mpa": [27, None], "early_age_days": 14}
    expected = RAC.predict(MIX | early, RAC.load_site(plant)).strength_mpa
    assert [float(row["strength_mpa"]) for row in result.rows[-2:]] == pytest.approx(
        expected, abs=1e-4
    )
    assert "at 14 days" in result.err


def test_a_column_of_early_results_calibrates_too():
    wide = AMOUNTS | {"7 day": [30, 28], "28 day": [42, 41]}
    early = MIX | {"early_mpa": [30, 28], "measured_mpa": [42, 41]}
    assert RAC.calibrate(early, "cube").checks == RAC.calibrate(wide, "cube").checks


@pytest.mark.parametrize(
    ("early", "reason"),
    [
        ({"early_mpa": 30, "region": "Elsewhere"}, NoteWith("early_needs_calibration")),
        ({"early_mpa": 30, "early_age_days": 28}, "ask for a later age"),
        ({"early_mpa": 30, "early_age_days": -1}, NoteWith("early_age_refused")),
        ({"early_mpa": 0}, NoteWith("impossible")),
        ({"early_mpa": "broke"}, NoteWith("not_a_number")),
    ],
)
def test_an_early_result_that_cannot_be_used_is_never_passed_over(early, reason, plant):
    found = RAC.predict(MIX | early, RAC.load_site(plant))
    assert found.status.tolist() == ["refused"]
    assert says(found.reason[0], reason)
    assert RAC.predict(MIX | early).status.tolist() == ["refused"]
