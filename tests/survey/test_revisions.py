"""A sheet that comes again replaces what it gave before."""

import io
import re
from collections import Counter
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from pulsecrete_devices.record.record import Record
from surveys import SIZE, cores, parts, shots, without

LAB = without(cores(), "velocity_m_s")
_folders = count()


@pytest.fixture
def take(cli, save, record):
    def run(survey=None, lab=None, *options, name="s.csv", lab_name="c.csv", status=0):
        sheets = [save(name, survey)] if survey else []
        sheets += ["--cores", save(lab_name, lab)] if lab else []
        result = cli("import", *sheets, *options, "--record", record)
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def velocities(record):
    """The readings that count, as pairs of a place and a velocity."""

    def standing():
        with Record(record) as opened:
            readings = [r for r in opened.readings.of_project(1) if not r.withdrawal_reason]
        return sorted((r.place.label, round(r.inputs["velocity_m_s"])) for r in readings)

    return standing


@pytest.fixture
def strengths(record):
    def standing():
        with Record(record) as opened:
            found = [core for core in opened.cores.of_project(1) if not core.withdrawal_reason]
        return sorted((core.place.label, core.specimen.measured_mpa) for core in found)

    return standing


def pairs(rows, name="velocity_m_s"):
    return sorted((row["location"], row[name]) for row in rows)


def edited(rows, position, **cells):
    return [row | cells if at == position else row for at, row in enumerate(rows)]


def test_a_corrected_name_leaves_no_second_place_and_is_printed(take, velocities):
    take(edited(shots(), 0, location="Tpo"))
    assert "changed P1: was at Tpo" in take(shots()).err
    assert velocities() == pairs(shots())


def test_a_new_row_with_anothers_old_value_is_not_that_row_moved(take):
    take(shots())
    said = take([*edited(shots(), 0, velocity_m_s=3850), shots()[0] | {"location": "Q"}]).err
    assert "changed P1: pulse velocity 3800 m/s → 3850 m/s" in said
    assert "added Q" in said


def test_a_withdrawal_on_the_page_follows_a_core_that_changes_places(take, client, strengths):
    take(shots(), LAB)
    client.post("/locations/1/cores/1", data={"reason": "cracked"})
    swapped = edited(edited(LAB, 0, location="P2"), 1, location="P1")
    take(None, swapped)
    assert strengths() == pairs(swapped[1:], "measured_mpa")


def test_a_moved_core_is_one_core(take, strengths):
    take(shots(), edited(LAB[:7], 0, location="P8"))
    take(None, LAB[:7])
    assert strengths() == pairs(LAB[:7], "measured_mpa")


def test_a_zero_offset_that_is_added_changes_every_shot(take, velocities):
    timed = [{"location": f"A{time}", "path_mm": 300, "time_us": time} for time in (77, 82, 102)]
    take(timed)
    take([row | {"zero_offset_us": 2} for row in timed])
    assert velocities() == [("A102", 3000), ("A77", 4000), ("A82", 3750)]


def test_a_new_basis_holds(take, record):
    unsized = without(LAB, *SIZE)
    take(shots(), unsized, "--basis", "cylinder")
    take(None, unsized, "--basis", "cube")
    with Record(record) as opened:
        assert [core.basis for core in opened.cores.of_project(1)] == ["cube"] * 8


def test_a_revision_that_leaves_a_core_without_a_reading_is_refused(take, velocities):
    take(shots(), LAB)
    assert "would_uncalibrate" in take(shots()[1:], status=2).codes
    assert velocities() == pairs(shots())


def test_a_survey_that_comes_alone_keeps_the_region_that_its_cores_gave_it(take, record):
    take(shots(), [core | {"region": "Deck"} for core in LAB])
    take([*shots(), {"location": "Q", "velocity_m_s": 4000}])
    with Record(record) as opened:
        assert {r.place.region for r in opened.readings.of_project(1)} == {"Deck"}


def test_changes_on_the_page_survive(take, client, velocities, strengths, record):
    take(shots(), LAB[:6])
    client.post("/locations/1/name", data={"location": "North", "element": "", "region": ""})
    client.post("/locations/2/readings/2", data={"velocity_m_s": 3950, "reason": "slip"})
    client.post("/locations/8/readings/8", data={"withdraw": "", "reason": "no couplant"})
    client.post("/locations/3/cores/3", data={"reason": "cracked"})
    before = velocities(), strengths()
    assert ("North", 3800) in before[0] and ("P2", 3950) in before[0] and len(before[1]) == 5
    take(shots(age_days=40), [core | {"remarks": "dry"} for core in LAB[:6]])
    assert (velocities(), strengths()) == before
    take(edited(shots(age_days=40), 0, velocity_m_s=3810), edited(LAB[:6], 0, measured_mpa=29))
    assert ("North", 3810) in velocities() and ("North", 29) in strengths()
    for number in (3, 2):
        take(None, None, "--undo", number)
    assert (velocities(), strengths()) == before


def test_an_exclusion_on_the_page_outlasts_the_sheets(take, client, record):
    take(edited(edited(shots(), 0, exclusion_reason="repair"), 1, exclusion_reason="repair"))
    with Record(record) as opened, opened.changing():
        opened.places.exclude(2, "honeycomb")
    take(shots())
    with Record(record) as opened:
        assert [opened.places.get(n).place.exclusion for n in (1, 2)] == ["", "honeycomb"]


def test_any_import_can_be_undone_and_so_can_the_undoing(take, velocities, strengths):
    second = edited(shots(), 7, velocity_m_s=4444)[1:]
    take(shots(), LAB[3:7])
    take(second)
    take(None, None, "--undo", 2)
    assert velocities() == pairs(shots())
    take(None, None, "--undo", 3)
    assert velocities() == pairs(second)
    take(None, None, "--undo", 1)
    assert (velocities(), strengths()) == ([], [])
    assert len(take(None, None, "--history").out.splitlines()) == 5
    assert "no_such_import" in take(None, None, "--undo", 9, status=2).codes
    take(shots(), LAB)
    assert (velocities(), strengths()) == (pairs(shots()), pairs(LAB, "measured_mpa"))


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("table", ["readings", "locations"])
def test_a_projects_own_export_adds_nothing(
    table, ending, take, cli, record, tmp_path, velocities, strengths
):
    take(shots(), LAB)
    files = {name: tmp_path / f"{name}.{ending}" for name in (table, "cores")}
    for name, path in files.items():
        cli("report", "--record", record, "--table", name, "--out", path, "--unit", "psi")
    arguments = (files[table], "--cores", files["cores"])
    assert "own_export" in cli("import", *arguments, "--record", record).codes
    assert (velocities(), strengths()) == (pairs(shots()), pairs(LAB, "measured_mpa"))
    elsewhere = cli("import", *arguments, "--record", tmp_path / "other.db")
    assert "Stored 8 readings and 8 cores." in elsewhere.err


def test_a_copy_is_no_new_survey_even_if_it_has_grown(take, velocities):
    longer = [*shots(), {"location": "Q", "velocity_m_s": 4000}]
    take(shots())
    take(shots(), name="copy.csv")
    take(longer, name="copy 2.csv")
    assert velocities() == pairs(longer)


@pytest.mark.parametrize(
    ("name", "rows", "code"),
    [
        ("s (corrected).csv", edited(shots(), 0, velocity_m_s=3333), "resembles_sheet"),
        ("part.csv", shots()[:5], "resembles_sheet"),
        ("s.csv", [row | {"velocity_m_s": 3333} for row in shots()], "has_sheets_name"),
    ],
)
@pytest.mark.parametrize("answer", ["s.csv", "new"])
def test_a_doubtful_file_is_asked_about(name, rows, code, answer, take, velocities):
    take(shots())
    assert code in take(rows, name=name, status=2).codes
    assert velocities() == pairs(shots())
    take(rows, None, "--revises", answer, name=name)
    assert len(velocities()) == len(rows) + 8 * (answer == "new")


def test_a_second_laboratory_adds_its_cores_and_each_revises_its_own(take, strengths):
    other = [{"location": "P1", "measured_mpa": 30} | SIZE, LAB[7]]
    take(shots(), LAB[:7])
    assert "beside_other_cores" in take(None, other, lab_name="other.csv").codes
    take(None, LAB[1:7])
    assert strengths() == pairs([*LAB[1:7], *other], "measured_mpa")


def test_the_page_stores_only_the_differences_that_it_has_shown(take, client, velocities, save):
    take(shots())
    sheet = save("s.csv", shots()[1:]).read_bytes()
    page = client.post("/import", data={"survey": (io.BytesIO(sheet), "s.csv")}).text
    answer = {
        name: page.partition(f'name="{name}" value="')[2].partition('"')[0]
        for name in ("kept_survey", "confirmed")
    }
    take(edited(shots(), 3, velocity_m_s=4111))
    client.post("/import", data=answer)
    assert len(velocities()) == 8
    take(None, None, "--undo", 2)
    client.post("/import", data=answer)
    assert velocities() == pairs(shots()[1:])


POSITIONS = st.integers(0, 99)
SURVEY_EDITS = [
    {"velocity_m_s": 4020},
    {"velocity_m_s": 4210},
    {"velocity_m_s": "42OO"},
    {"location": "P3"},
    {"location": "Top"},
    {"exclusion_reason": "repair"},
    {"exclusion_reason": ""},
    {"withdrawal_reason": "no couplant"},
    {"remarks": "damp"},
    {"remarks": ""},
]
CORE_EDITS = [
    {"measured_mpa": 32.5},
    {"location": "P4"},
    {"location": "Q1"},
    {"core_length_mm": 100},
    {"exclusion_reason": "cracked"},
    {"exclusion_reason": ""},
    {"withdrawal_reason": "another site's"},
]


def edits(changes):
    return st.lists(st.tuples(POSITIONS, st.sampled_from([*changes, "delete", "copy"])), max_size=3)


def apply(rows, changes):
    rows = list(rows)
    for number, change in changes:
        at = number % len(rows)
        if change in ("delete", "copy"):
            rows[at : at + 1] = [rows[at]] * 2 if change == "copy" else []
        else:
            rows[at] = rows[at] | change
    return rows


def in_any_order(report):
    """The record lists places and cores in the order in which they came. The sentence on a
    sheet's withdrawn lines is printed by `import`, and is not kept."""
    withdrawn = r"In the (sheet of cores|survey)[^.]*?left out, as withdrawn: [^.]*\."
    text = re.sub(withdrawn, "", " ".join(parts(report)))
    return Counter(re.sub(r"[,.;](?= )", "", text).split())


@settings(
    max_examples=10,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(edits(SURVEY_EDITS), edits(CORE_EDITS)), min_size=2, max_size=3))
def test_the_records_report_is_that_of_the_latest_sheets(cli, save, tmp_path, revisions):
    record, out = tmp_path / f"{next(_folders)}.db", tmp_path / "report.html"
    spare = [{"location": f"Q{n}", "velocity_m_s": 4000 + 30 * n} for n in range(1, 7)]
    survey, lab = [*shots(), *spare], [*LAB, {"location": "Q2", "measured_mpa": 33} | SIZE]
    stored = []

    def reported():
        assert cli("report", "--record", record, "--out", out).status == 0
        return in_any_order(out.read_text(encoding="utf-8"))

    for of_survey, of_lab in [([], []), *revisions]:
        rows = apply(survey, of_survey), apply(lab, of_lab)
        sheets = (save("s.csv", rows[0]), "--cores", save("c.csv", rows[1]))
        imported = cli("import", *sheets, "--record", record)
        assessed = cli("assess", "upv", *sheets, "--out", out, "--project", "Survey")
        assert (imported.status == 2) == (assessed.status == 2), imported.err
        if "--undo" in imported.err:
            survey, lab = rows
            stored.append(in_any_order(out.read_text(encoding="utf-8")))
        assert reported() == stored[-1], (reported() - stored[-1], stored[-1] - reported())
    for number in range(len(stored), 1, -1):
        assert cli("import", "--undo", number, "--record", record).status == 0
        assert reported() == stored[number - 2]


@pytest.mark.parametrize(("equal", "is_said"), [(2, False), (3, True)])
def test_a_long_sheet_is_not_told_of_readings_that_are_equal_by_chance(equal, is_said, take):
    first = [{"location": f"A{number}", "velocity_m_s": 4000 + number} for number in range(10)]
    second = first[:equal] + [row | {"velocity_m_s": 4200} for row in first[equal:]]
    take(first)
    assert ("also_in_sheet" in take(second, name="t.csv").codes) == is_said
