"""Cores with no survey, no place or no factor, in the command, Python and the station."""

import csv
import math
import re
from itertools import count

import numpy as np
import pytest

import pulsecrete
from pulsecrete import InputError
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.exports import export_table
from pulsecrete_devices.station.regions import regions_of
from surveys import FROM_CORES, FROM_LINE, SIZE, STRENGTHS, columns, cores, shots, without

UPV = pulsecrete.load("upv")
COMPARED = ("characteristic_mpa", "fifth_percentile_mpa", "cores", "locations", "route")
_records = count()


def unplaced(strengths=STRENGTHS, **more):
    return [{"measured_mpa": strength} | SIZE | more for strength in strengths]


def lab(**more):
    return without(cores(**more), "velocity_m_s")


def odd(strength, length=150, **more):
    return {"measured_mpa": strength} | SIZE | {"core_length_mm": length} | more


def assess(survey, sheet, **options):
    return UPV.assess(survey and columns(survey), columns(sheet), **options)


def codes(answer):
    return {getattr(note, "reason", note).code for note in answer.own_notes}


def stored(record):
    with Record(record) as opened:
        return [answer for region in regions_of(opened, 1) for answer in region.assessments]


def numbers(answers):
    return {
        (answer.region or "Site", name): getattr(answer, name)
        for answer in answers
        for name in COMPARED
    }


@pytest.fixture
def everywhere(cli, save, tmp_path):
    """The answers that all three interfaces give, or the code of the cause that stops them all."""

    def run(survey, sheet):
        files = (
            *([save("field.csv", survey)] if survey else []),
            "--cores",
            save("lab.csv", sheet),
        )
        record = tmp_path / f"{next(_records)}.db"
        printed = cli("assess", "upv", *files, "--format", "json", "--out", tmp_path / "a.html")
        imported = cli("import", *files, "--record", record)
        try:
            answers = assess(survey, sheet)
        except InputError as error:
            assert (printed.status, imported.status) == (2, 2)
            return error.cause.code
        assert (printed.status, imported.status) == (0, 0)
        expected = pytest.approx(numbers(answers), abs=1e-3)
        assert numbers(stored(record)) == expected
        by_command = {(r["region"] or "Site", n): r[n] for r in printed.json for n in COMPARED}
        assert by_command == expected
        assert cli("report", "--record", record, "--out", tmp_path / "b.html").status == 0
        with Record(record) as opened:
            export_table(opened, "cores", opened.projects.current(), tmp_path / "back.csv")
        back = cli("assess", "upv", *files[:-1], tmp_path / "back.csv", "--format", "json")
        assert {(r["region"] or "Site", n): r[n] for r in back.json for n in COMPARED} == expected
        return answers

    return run


@pytest.mark.parametrize("sheet", [unplaced(), unplaced(element="C1"), lab()])
def test_cores_alone_give_the_strength(everywhere, sheet):
    (answer,) = everywhere(None, sheet)
    assert answer.characteristic_mpa == pytest.approx(FROM_CORES, abs=0.01)
    assert (answer.cores, answer.locations, answer.transmission) == (8, 0, "")


@pytest.mark.parametrize("table", ["regions", "elements", "cores", "places", "shots"])
def test_cores_alone_have_each_table_and_a_workbook(cli, save, tmp_path, table):
    sheet, book = save("lab.csv", [*unplaced(), odd(30)]), tmp_path / "a.xlsx"
    result = cli("assess", "upv", "--cores", sheet, "--table", table, "--out", book)
    assert result.status == 0
    assert len(result.rows) == {"regions": 1, "cores": 9}.get(table, 0)


def test_a_region_may_have_cores_and_no_survey_beside_one_that_has(everywhere):
    answers = everywhere(shots(region="Columns"), lab(region="Columns") + unplaced(region="Slab"))
    strengths = {answer.region: answer.characteristic_mpa for answer in answers}
    assert strengths == pytest.approx({"Columns": FROM_LINE, "Slab": FROM_CORES}, abs=0.01)


def test_an_unplaced_core_calibrates_nothing_and_counts_in_the_lowest(everywhere):
    (before,) = assess(shots(), lab())
    (strong,) = everywhere(shots(), lab() + unplaced([45], element="Stair"))
    assert strong.characteristic_mpa == before.characteristic_mpa
    assert (strong.fifth_percentile_mpa, strong.cores) == (before.fifth_percentile_mpa, 9)
    (weak,) = everywhere(shots(), lab() + unplaced([13]))
    assert (weak.characteristic_mpa, weak.fifth_percentile_mpa) == (13 + 2, None)


def test_a_line_does_not_outrank_the_many_weaker_cores_that_have_no_place(everywhere):
    (answer,) = everywhere(shots(), lab() + unplaced([24, 25, 26] * 4))
    assert answer.route == "cores alone"
    assert answer.characteristic_mpa < 22


def test_a_few_placed_cores_do_not_lend_their_place_to_those_below(everywhere):
    sheet = [*lab()[:1], *unplaced(), *lab()[7:], *unplaced([30, 31])]
    (answer,) = everywhere(shots(), sheet)
    assert answer.cores == 12


TWO_REGIONS = shots(region="Columns", element="C1") + shots(region="Walls", element="W1")


@pytest.mark.parametrize(
    ("survey", "sheet", "cause"),
    [
        (shots(), [*lab(), odd(20, 200, location="P99")], "core_matches_no_place"),
        (TWO_REGIONS, unplaced(region="Colums"), "core_may_be_of_region"),
        (TWO_REGIONS, lab(region="Pillars"), "core_may_be_of_region"),
        (None, unplaced(region="Walls") + unplaced([9], region="Wall"), "core_may_be_of_region"),
        (TWO_REGIONS, unplaced(), "core_of_which_region"),
        (TWO_REGIONS, unplaced(element="B7"), "core_of_which_region"),
        (None, unplaced([8 * strength for strength in STRENGTHS]), "too_strong_for_cores"),
        (None, [odd(30, core_factor=1.22)], "factor_implausible"),
        (None, [odd(30, 200, core_factor=0.82)], "factor_implausible"),
        (None, [odd(30, 200, load_kn=200)], "unusable_core"),
        (None, [{"load_kn": 200, "basis": "cylinder"}], "unusable_core"),
    ],
)
def test_a_slip_stops(everywhere, survey, sheet, cause):
    assert everywhere(survey, sheet) == cause


def test_an_element_gives_its_cores_their_region(everywhere):
    answers = everywhere(TWO_REGIONS, unplaced(element="W1"))
    assert [answer.cores for answer in answers] == [0, 8]


def survey_at(velocities):
    return [{"location": f"P{n}", "velocity_m_s": v} for n, v in enumerate(velocities)]


def test_a_large_survey_with_only_unplaced_cores_gets_its_strength(everywhere):
    random = np.random.default_rng(0)
    survey = survey_at(random.normal(3900, 280, 184).round())
    sheet = [odd(round(random.normal(30, 4), 1), 200, core=f"K{n}") for n in range(150)]
    (answer,) = everywhere(survey, sheet)
    assert answer.characteristic_mpa == assess(None, sheet)[0].characteristic_mpa > 0
    assert (answer.cores, answer.locations) == (150, 184)


@pytest.mark.parametrize(("slowed", "withheld_from"), [(1, 2900), (18, 3300)])
def test_slowing_places_beside_unplaced_cores_withholds_for_good(slowed, withheld_from):
    for velocity in range(4100, 1000, -200):
        tail = np.linspace(velocity, velocity + 50, slowed).tolist()
        (answer,) = assess(survey_at([*tail, *[4200] * (47 - slowed)]), unplaced())
        assert (answer.characteristic_mpa is None) == (velocity <= withheld_from)


@pytest.mark.parametrize(("soft", "is_given"), [(34, True), (22, False)])
def test_rebound_numbers_beside_unplaced_cores(everywhere, soft, is_given):
    hammered = [{"location": f"R{n}", "rebound": soft if n < 9 else 38} for n in range(20)]
    (answer,) = everywhere(shots() + hammered, unplaced())
    assert bool(answer.characteristic_mpa) == is_given


@pytest.mark.parametrize("test", ["velocity_m_s", "rebound"])
@pytest.mark.parametrize("survey", [None, shots(region="Columns")])
def test_cores_with_no_survey_may_have_readings_of_their_own(everywhere, test, survey):
    own = [c | {test: (4000 if test != "rebound" else 30) + c["measured_mpa"]} for c in lab()]
    own = [core | {"location": "S" + core["location"]} for core in own]
    answer = everywhere(survey, [core | {"region": "Slab"} for core in own + unplaced([20])])[-1]
    assert (answer.route, answer.cores, answer.characteristic_mpa) == ("site line", 9, 20 + 4)


def test_a_verdict_never_rests_on_a_missing_factor():
    sheet = unplaced([26, 27, 28], design_strength_mpa=28)
    verdicts = [assess(None, [*sheet, odd(s, 90)], code="aci")[0].verdict for s in (35, 24)]
    assert verdicts == ["meets", None]


def test_a_tail_with_no_gap_is_no_way_round_a_defect():
    (answer,) = assess(survey_at([*range(2500, 4200, 200), *[4200] * 60]), unplaced())
    assert answer.characteristic_mpa is None
    assert "no_core_from_weak_places" in codes(answer)
    assert answer.drill_at.startswith("P0")


@pytest.mark.parametrize("length", [150, 208])
def test_a_core_with_no_factor_is_listed_and_stops_nothing(everywhere, length):
    (answer,) = everywhere(shots(), [*lab(), odd(36, length, location="P4")])
    assert FROM_LINE - 1 < answer.characteristic_mpa < FROM_LINE + 0.01
    assert [(note.code, note.ratio) for note in answer.exclusions] == [
        ("core_needs_factor", length / 100)
    ]


def test_cores_that_all_lack_a_factor_give_no_strength(cli, save):
    (answer,) = assess(shots(), lab(core_length_mm=150))
    assert (answer.characteristic_mpa, len(answer.exclusions)) == (None, 8)


@pytest.mark.parametrize("seed", range(12))
def test_no_factor_would_give_a_lower_answer(seed):
    random = np.random.default_rng(seed)
    places = [{"location": f"P{random.integers(1, 9)}"} if seed % 2 else {} for _ in range(3)]
    lacking = [odd(round(random.uniform(20, 48), 1), **place) for place in places[: 1 + seed % 3]]
    (answer,) = assess(shots(), lab() + lacking)
    for _ in range(4):
        given = [core | {"core_factor": random.choice([0.8, 0.9, 1.0])} for core in lacking]
        (known,) = assess(shots(), lab() + given)
        for name in ("characteristic_mpa", "fifth_percentile_mpa"):
            assert (getattr(answer, name) or 0) <= (getattr(known, name) or 0) + 1e-6


def test_the_laboratorys_factor_is_used_and_shown(everywhere):
    (answer,) = everywhere(None, [odd(s / 0.95, core_factor=0.95) for s in STRENGTHS])
    assert answer.characteristic_mpa == pytest.approx(FROM_CORES, abs=0.01)
    assert "laboratory_factors" in codes(answer)


@pytest.mark.parametrize(
    ("header", "per_kn"), [("load_kn", 1), ("Failure load (N)", 1000), ("Max load (lbf)", 224.809)]
)
@pytest.mark.parametrize("beside", [False, True])
def test_a_load_gives_the_strength(everywhere, header, per_kn, beside):
    sheet = [c | {header: round(c["measured_mpa"] * math.pi * 2.5 * per_kn, 2)} for c in lab()]
    (answer,) = everywhere(shots(), sheet if beside else without(sheet, "measured_mpa"))
    assert answer.characteristic_mpa == pytest.approx(FROM_LINE, abs=0.01)


def test_the_site_file_keeps_every_core(calibrate):
    sheet = [*lab(), odd(18, 200, core="K9"), odd(17, core="K10")]
    site = UPV.load_site(calibrate(sheet, shots()).path)
    assert [c.laboratory_number for c in (*site.cores.unpaired, *site.cores.unconverted)] == [
        "K9",
        "K10",
    ]
    lowest = site.conventional.characteristic(site.conventional.route).lowest_mpa
    assert lowest == pytest.approx(17 * 0.8)


def test_a_second_certificate_adds_and_a_corrected_one_replaces(cli, save, record, tmp_path):
    first = [core | {"core": f"A{n}"} for n, core in enumerate(lab())]
    second = [odd(29, location="P1", core="B1")]

    def bring(sheet):
        return cli("import", "--cores", save("lab.csv", sheet), "--record", record)

    cli("import", save("field.csv", shots()), "--record", record)
    assert [bring(sheet).status for sheet in (first, second, second)] == [0, 0, 0]
    with_factor = [second[0] | {"core_factor": 0.95}]
    assert bring(with_factor).status == 0
    assert bring([first[0] | {"measured_mpa": 38}, *first[1:]]).status == 0
    assert bring(first).status == 0
    assert numbers(stored(record)) == pytest.approx(numbers(assess(shots(), first + with_factor)))
    with Record(record) as opened:
        export_table(opened, "cores", opened.projects.current(), tmp_path / "cores.csv")
    rows = csv.DictReader((tmp_path / "cores.csv").read_text("utf-8-sig").splitlines())
    assert sorted(row["core"] for row in rows) == [core["core"] for core in first + second]


def test_the_page_takes_cores_with_no_place(client, record):
    page = client.post("/locations/unplaced", data={"region": "Slab"}).location
    address = page.partition("#")[0].partition("?")[0]
    sheet = [*unplaced(), {"load_kn": 150, "core": "K9", "core_factor": 0.95} | odd("")]
    for core in sheet:
        assert client.post(f"{address}/cores", data=core).status_code == 303
    expected = assess(None, [core | {"region": "Slab"} for core in sheet])
    assert numbers(stored(record)) == pytest.approx(numbers(expected))
    assert [client.get(path).status_code for path in ("/", "/locations", address)] == [200] * 3
    assert client.post("/locations/unplaced", data={"region": "Slabs"}).status_code >= 400


def test_the_form_of_a_psi_project_takes_a_load_in_pounds(client, record):
    with Record(record) as opened:
        project = opened.projects.current()
    assert client.post("/project", data={"name": project.name, "unit": "psi"}).status_code == 303
    address = client.post("/locations/unplaced", data={"region": "Slab"}).location
    core = {"load_kn": "62,832", "core_length_mm": 8, "core_diameter_mm": 4}
    assert client.post(re.split("[?#]", address)[0] + "/cores", data=core).status_code == 303
    with Record(record) as opened:
        (kept,) = opened.cores.of_project(project.id)
    assert kept.specimen.measured_mpa == pytest.approx(5000 * 0.006894757, abs=0.002)


@pytest.mark.parametrize("seed", range(8))
def test_the_interfaces_agree_on_any_cores(everywhere, seed):
    random = np.random.default_rng(seed)
    survey = shots(region="Columns") if seed % 4 else None
    sheet = []
    for region in ("Columns", "Slab"):
        for number in range(random.integers(8, 14)):
            core = odd(
                round(random.normal(32, 3), 1), int(random.choice([100, 150, 208, *[200] * 9]))
            )
            core |= {"region": region, "core": f"{region[0]}{number}", "location": ""}
            if region == "Columns" and number < 8 and seed % 2:
                core["location"] = f"P{number + 1}"
            if core["core_length_mm"] == 150 and random.random() < 0.5:
                core["core_factor"] = 0.94
            sheet.append(core)
    assert [answer.region for answer in everywhere(survey, sheet)] == ["Columns", "Slab"]
