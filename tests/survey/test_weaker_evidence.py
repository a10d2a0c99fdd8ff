"""Slowing an undrilled place, or lowering its rebound number, never gives a higher answer."""

import csv
from itertools import count, dropwhile, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, event, given, settings
from hypothesis import strategies as st

import pulsecrete
from pulsecrete.structures.survey.notes import REFUSED_BY_MODEL, SLOWER_THAN_CORES
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of
from surveys import FROM_CORES, FROM_LINE, SIZE, columns, cores, reasons, shots, without

UPV = pulsecrete.load("upv")
CAR_PARK = Path(__file__).parents[2] / "examples" / "car-park"
_records = count()


def generated(seed):
    """A region's sheets. Old and new concrete, cored well and badly, with a line of any slope."""
    random = np.random.default_rng(seed)
    size, level = int(random.integers(14, 40)), random.choice([3050, 3600, 4200])
    velocities = np.round(random.normal(level, random.choice([40, 100, 160]), size))
    order = random.choice(
        [random.permutation(size), *[np.argsort(s * velocities) for s in (1, -1)]]
    )
    if random.random() < 0.5:  # the extremes, and others at random
        order = [velocities.argmin(), velocities.argmax(), *random.permutation(size)]
    drilled = list(dict.fromkeys(order))[: random.choice([3, 8, 9, 12])]
    if len(drilled) == 3:  # as for a small region
        drilled = np.argsort(velocities)[:3]
    survey = [{"location": f"P{row}", "velocity_m_s": v} for row, v in enumerate(velocities)]
    for row in set(range(size)) - set(drilled):
        if random.random() < 0.05:
            survey[row]["transmission"] = "indirect"
    slope, scatter = random.choice([0, 0.01, 0.03]), random.choice([0.5, 2, 4])
    strengths = level / 110 - 8 + slope * (velocities - level) + random.normal(0, scatter, size)
    lab = [
        {"location": f"P{row}", "measured_mpa": round(max(strengths[row], 5), 1)} | SIZE
        for row in drilled
    ]
    return survey, lab, random


def slowed(survey, lab, random, steps):
    """The survey, and then versions in which undrilled places below the mean are ever slower."""
    drilled = {core["location"] for core in lab}
    mean = np.mean([shot["velocity_m_s"] for shot in survey])
    rows = [
        row
        for row, shot in enumerate(survey)
        if shot["velocity_m_s"] < mean and shot["location"] not in drilled
    ]
    yield survey
    for step in np.geomspace(15, 1800, steps):
        survey = list(survey)
        direct = [shot["velocity_m_s"] for shot in survey if "transmission" not in shot]
        for row in rows:
            velocity = survey[row]["velocity_m_s"]
            if random.random() < 0.4 and velocity < np.mean(direct):
                survey[row] = survey[row] | {"velocity_m_s": max(velocity - round(step), 500)}
        yield survey


def leading(answers):
    return next(answer for answer in answers if answer.is_leading)


def assert_no_higher(before, after):
    if before.fifth_percentile_mpa is None:
        assert after.fifth_percentile_mpa is None
    elif after.fifth_percentile_mpa:
        assert after.fifth_percentile_mpa <= before.fifth_percentile_mpa + 1e-3
    if before.characteristic_mpa is None:
        assert after.characteristic_mpa is None
    elif after.characteristic_mpa:
        assert after.route == before.route
        # More scatter among the places gives more degrees of freedom, and so a smaller k.
        old, new = (a.findings.conventional.characteristic(a.route) for a in (before, after))
        through_k = max(old.k - new.k, 0) * new.sd_mpa
        assert after.characteristic_mpa <= before.characteristic_mpa + min(through_k, 0.3) + 1e-9


@settings(max_examples=120, phases=[Phase.generate])
@given(seed=st.integers(0, 10**6), is_small=st.booleans())
def test_slowing_places_never_raises_a_result(seed, is_small):
    survey, lab, random = generated(seed)
    answers = [
        leading(UPV.assess(columns(version), columns(lab), small_regions=is_small))
        for version in slowed(survey, lab, random, steps=8)
    ]
    event(f"the first route is {answers[0].route}")
    for before, after in pairwise(answers):
        assert_no_higher(before, after)


@settings(
    max_examples=6,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(seed=st.integers(0, 10**6))
def test_the_command_and_the_station_answer_as_python_does(seed, cli, save, tmp_path):
    survey, lab, random = generated(seed)
    for version in slowed(survey, lab, random, steps=4):
        expected = leading(UPV.assess(columns(version), columns(lab)))
        sheets = (save("field.csv", version), "--cores", save("lab.csv", lab))
        printed = cli("assess", "upv", *sheets, "--format", "json").json[0]
        record = tmp_path / f"{next(_records)}.db"
        assert cli("import", *sheets, "--record", record).status == 0
        with Record(record) as opened:
            stored = leading(next(regions_of(opened, 1)).assessments)
            for name in ("characteristic_mpa", "fifth_percentile_mpa", "drill_at"):
                assert getattr(stored, name) == pytest.approx(getattr(expected, name))
                assert printed[name] == pytest.approx(getattr(expected, name), abs=1e-3)


MIXES = {  # the shares of places with only a rebound number, and with only a velocity
    "rebound alone": (1, 0),
    "rebound everywhere": (0.4, 0),
    "no test everywhere": (0.3, 0.2),
}


def generated_with_rebound(seed, mix):
    """As `generated`, with rebound numbers beside the velocities or in their place."""
    survey, lab, random = generated(seed)
    level, scale = np.mean([shot["velocity_m_s"] for shot in survey]), random.choice([80, 200])
    no_pulse, no_hammer = MIXES[mix]
    kind = random.choice(["direct", "direct", "indirect"])
    for shot, draw in zip(survey, [0, *random.random(len(survey) - 1)], strict=True):
        shot.setdefault("transmission", kind)
        rebound = level / 110 + (shot["velocity_m_s"] - level) / scale + random.normal(0, 0.3)
        if draw < 1 - no_hammer:
            shot["rebound"] = round(rebound, 1)
        if draw < no_pulse:
            del shot["velocity_m_s"], shot["transmission"]
    return survey, lab, random


def softened(survey, lab, random, steps):
    """The survey, and then versions with ever lower rebound numbers, until some are refused."""
    drilled = {core["location"] for core in lab}
    yield survey
    for step in np.geomspace(0.2, 30, steps):
        survey = list(survey)
        mean = np.mean([shot["rebound"] for shot in survey if "rebound" in shot])
        for row, shot in enumerate(survey):
            is_low = shot.get("rebound", np.inf) < mean and shot["location"] not in drilled
            if is_low and random.random() < 0.4:
                survey[row] = shot | {"rebound": max(round(shot["rebound"] - step, 1), 1)}
        yield survey


@settings(max_examples=90, phases=[Phase.generate])
@given(seed=st.integers(0, 10**6), mix=st.sampled_from(list(MIXES)), is_small=st.booleans())
def test_lowering_rebound_numbers_never_raises_a_result(seed, mix, is_small):
    survey, lab, random = generated_with_rebound(seed, mix)
    answers = [
        leading(UPV.assess(columns(version), columns(lab), small_regions=is_small))
        for version in softened(survey, lab, random, steps=7)
    ]
    event(f"with {mix}, the first route is {answers[0].route}")
    for before, after in pairwise(answers):
        assert_no_higher(before, after)


@settings(
    max_examples=9,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(seed=st.integers(0, 10**6), mix=st.sampled_from(list(MIXES)))
def test_the_interfaces_agree_on_a_mixed_survey(seed, mix, cli, save, tmp_path):
    survey, lab, random = generated_with_rebound(seed, mix)
    names = ("transmission", "locations", "characteristic_mpa", "fifth_percentile_mpa", "drill_at")
    for version in softened(survey, lab, random, steps=2):
        expected = UPV.assess(columns(version), columns(lab))
        sheets = (save("field.csv", version), "--cores", save("lab.csv", lab))
        record = tmp_path / f"{next(_records)}.db"
        assert cli("import", *sheets, "--record", record).status == 0
        exported = {name: tmp_path / f"{name}.csv" for name in ("readings", "locations", "cores")}
        for table, path in exported.items():
            cli("report", "--record", record, "--out", path, "--table", table)
        read_back = [(exported[t], "--cores", exported["cores"]) for t in ("readings", "locations")]
        answers = [cli("assess", "upv", *s, "--format", "json").json for s in (sheets, *read_back)]
        with Record(record) as opened:
            answers.append([each.to_dict() for each in next(regions_of(opened, 1)).assessments])
        for found in answers:
            for row, answer in zip(found, expected, strict=True):
                for name in names:
                    assert (row[name] or 0) == pytest.approx(getattr(answer, name) or 0, abs=1e-3)


def car_park_with_slow_columns(velocity):
    with (CAR_PARK / "survey.csv").open(encoding="utf-8") as file:
        survey = list(csv.DictReader(dropwhile(lambda line: not line.startswith("Region"), file)))
    with (CAR_PARK / "cores.csv").open(encoding="utf-8") as file:
        lab = list(csv.DictReader(file))
    drilled = {(core["Element"], core["Location"]) for core in lab}
    undrilled = [
        row
        for row in survey
        if row["Region"] == "Columns" and not row["Exclusion reason"]
        if (row["Element"], row["Location"]) not in drilled
    ]
    for row in sorted(undrilled, key=lambda row: -float(row["Time 1 (us)"]))[:18]:
        time = 1000 * float(row["Path (mm)"]) / velocity + float(row["Zero offset (us)"])
        row.update({name: f"{time:.2f}" for name in row if name.startswith("Time")})
    return UPV.assess(columns(survey), columns(lab), region="Columns")[0]


def test_the_car_park_with_18_slow_places():
    assert car_park_with_slow_columns(3790).characteristic_mpa == pytest.approx(24.4, abs=0.3)
    answer = car_park_with_slow_columns(3130)
    assert (answer.characteristic_mpa, answer.strength_class) == (None, None)
    (reason,) = reasons(answer, SLOWER_THAN_CORES)
    assert len(reason.places) == 18
    assert answer.drill_at.split("; ") == list(reason.places[:3])
    assert [answer.findings.places[p].label for p in answer.findings.next_cores] == list(
        reason.places[:3]
    )


def with_place(strengths=None, **place):
    lab = without(cores(strengths) if strengths else cores(), "velocity_m_s")
    return UPV.assess(columns([*shots(), {"location": "X"} | place]), columns(lab))[0]


FLAT = [33, 34, 33, 34, 33, 34, 33, 34.5]
FALLING = [40, 34, 37, 31, 35, 30, 33, 28]


@pytest.mark.parametrize(
    ("strengths", "place", "is_given"),
    [
        (None, {"velocity_m_s": 3484}, True),  # 4 MPa on the line is 317 m/s
        (None, {"velocity_m_s": 3482}, False),
        (FLAT, {"velocity_m_s": 3421}, True),  # 10% of the slowest core's 3,800
        (FLAT, {"velocity_m_s": 3419}, False),
        (FALLING, {"velocity_m_s": 3419}, False),
        (None, {"velocity_m_s": 3001, "transmission": "indirect"}, True),
        (None, {"velocity_m_s": 2999, "transmission": "indirect"}, False),
        (None, {"velocity_m_s": 3400, "transmission": "semi-direct"}, False),
        (None, {"velocity_m_s": 3400, "exclusion_reason": "repaired"}, True),
    ],
)
def test_how_far_below_the_cores_a_place_may_be(strengths, place, is_given):
    answer = with_place(strengths, **place)
    assert (answer.characteristic_mpa is not None) == is_given
    is_to_examine = answer.findings.region.possible_defect.any()
    assert answer.drill_at == ("" if is_given or is_to_examine else "X")


def test_a_place_that_was_also_read_as_the_cores_were_goes_by_that_reading():
    survey = [*shots(), {"location": "P1", "velocity_m_s": 3300, "transmission": "semi-direct"}]
    answer = UPV.assess(columns(survey), columns(without(cores(), "velocity_m_s")))[0]
    assert answer.characteristic_mpa == pytest.approx(FROM_LINE, abs=0.005)


def test_a_place_that_the_model_refuses_withholds_the_result():
    answer = with_place(velocity_m_s=4000, water_cement_ratio=1.45)
    assert answer.characteristic_mpa is None
    assert reasons(answer, REFUSED_BY_MODEL) == [REFUSED_BY_MODEL(("X",))]


@pytest.mark.parametrize(("others_m_s", "expected"), [(4000, FROM_CORES), (3950, None)])
def test_cores_alone_must_not_be_from_the_faster_places(others_m_s, expected):
    survey = [*shots(), *({"location": f"X{n}", "velocity_m_s": others_m_s} for n in range(8))]
    lab = without(cores(FALLING), "velocity_m_s")
    answer = UPV.assess(columns(survey), columns(lab), small_regions=True)[0]
    assert answer.characteristic_mpa == (expected and pytest.approx(expected, abs=0.005))
    assert answer.drill_at == ("" if expected else "X0; X1; X2")


def test_a_site_file_keeps_why_its_result_is_withheld(tmp_path):
    for place in ({"water_cement_ratio": 1.45}, {"condition": "fire-damaged"}):
        survey = [*shots(), {"location": "X", "velocity_m_s": 4000} | place]
        UPV.calibrate(columns(cores()), survey=columns(survey)).save(tmp_path / "site.json")
        results = UPV.load_site(tmp_path / "site.json").record.conventional
        assert results.characteristic_from_line is results.characteristic_from_cores is None


def test_lowering_a_rebound_number_until_it_is_refused_does_not_raise_the_5_percent_point():
    def point(rebound):
        survey = [*shots(rebound=34), {"location": "X", "velocity_m_s": 4000, "rebound": rebound}]
        lab = without(cores(), "velocity_m_s")
        return UPV.assess(columns(survey), columns(lab))[0].fifth_percentile_mpa

    assert point(30) > point(20)
    assert point(3) is None


@pytest.mark.parametrize(("lowest", "is_given"), [(20, True), (10, False)])
def test_cores_with_no_place_do_not_speak_for_one_far_softer_place(lowest, is_given):
    survey = {"location": list(range(25)), "rebound": [*range(32, 40)] * 3 + [lowest]}
    lab = without(cores(), "velocity_m_s", "location")
    assert bool(UPV.assess(survey, columns(lab))[0].characteristic_mpa) == is_given
