"""A place's latest visit counts, a core pairs with its own, and its safer velocity is used."""

import csv
import json
from datetime import date, datetime
from itertools import count

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from pytest import approx

import pulsecrete
from pulsecrete.sheets.reading.dates import parse_dates
from pulsecrete.structures.survey import notes
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of
from surveys import FROM_LINE, VELOCITIES, columns, cores, shots, without
from worded import notes_in

UPV = pulsecrete.load("upv")
LAB = without(cores(), "velocity_m_s")
FEW = settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])


def shot(velocity, day, location="A", **more):
    return {"location": location, "velocity_m_s": velocity, "date": day} | more


def faster(rows, by):
    return [row | {"velocity_m_s": row["velocity_m_s"] + by} for row in rows]


def assess(survey, lab=None):
    (answer,) = UPV.assess(columns(survey), lab and columns(lab))
    return answer


def velocities(survey):
    return assess(survey).findings.velocity.tolist()


def paired(survey, lab):
    return [core.inputs["velocity_m_s"] for core in assess(survey, lab).findings.region.cores]


def refusal(survey, lab=None):
    with pytest.raises(pulsecrete.InputError) as raised:
        assess(survey, lab)
    return raised.value.cause


def at_the_station(path):
    with Record(path) as record, record.snapshot():
        (region,) = regions_of(record, record.projects.state().project_id)
        (answer,) = region.assessments
    return answer


@pytest.fixture
def everywhere(cli, save, tmp_path):
    """The two results, on which Python, the command, the station and its exports agree."""
    numbers = count()

    def by_command(survey, lab):
        (row,) = cli("assess", "upv", survey, "--cores", lab, "--format", "json").json
        return [row["characteristic_mpa"], row["fifth_percentile_mpa"]]

    def results(survey, lab):
        answer = assess(survey, lab)
        found = [answer.characteristic_mpa, answer.fifth_percentile_mpa]
        sheets = save("survey.csv", survey), save("cores.csv", lab)
        assert by_command(*sheets) == approx(found, abs=0.06)
        record = tmp_path / f"{next(numbers)}.db"
        assert cli("import", sheets[0], "--cores", sheets[1], "--record", record).status == 0
        stored = at_the_station(record)
        assert [stored.characteristic_mpa, stored.fifth_percentile_mpa] == approx(found)
        exports = [record.with_suffix(f".{table}.csv") for table in ("readings", "cores")]
        for table, path in zip(("readings", "cores"), exports, strict=True):
            cli("report", "--record", record, "--table", table, "--out", path)
        assert by_command(*exports) == approx(found, abs=0.06)
        return found

    return results


@pytest.mark.parametrize(
    "cell",
    [
        *("2027-01-02", "2027-01-02T09:30:00Z", "2027-01-02 09:30:00.5+01:00", "2027/1/2"),
        *("02.01.2027", "2.1.27", "2. 1. 2027", "20270102", "46389", "2 Jan 2027", "02-JAN-27"),
        *("January 2, 2027", "Sat 2nd January 2027", "Jan. 2, 2027 9:30 AM", "2027-Jan-02"),
    ],
)
def test_a_date_as_people_write_it(cell):
    assert parse_dates([cell]) == {cell: (date(2027, 1, 2),)}


@pytest.mark.parametrize("cell", ["week 3", "Jan 2027", "31/2/27", "2/1", "3", "Jan Feb 27", "2²"])
def test_what_is_no_date(cell):
    assert parse_dates([cell]) == {}


@pytest.mark.parametrize(
    ("others", "read"),
    [
        (["25/1/27"], "2027-01-02"),
        (["1/25/27"], "2027-02-01"),
        (["2027-01-25"], "2027-01-02 or 2027-02-01"),
        (["25/1/27", "1/25/27"], "2027-01-02 or 2027-02-01"),
    ],
)
def test_the_column_settles_the_order(others, read):
    assert " or ".join(map(str, parse_dates(["2/1/27", *others])["2/1/27"])) == read


@pytest.mark.parametrize(
    "days",
    [
        ["2027-01-02", "2026-03-01"],
        ["2/1/27", "3/1/26"],  # the same in either order
        [date(2027, 1, 2), datetime(2026, 3, 1, 9)],
        np.array(["2027-01-02T08", "2026-03-01T09"], dtype="datetime64[ns]"),
    ],
)
def test_the_latest_visit_counts(days):
    (answer,) = UPV.assess({"location": ["A", "A"], "velocity_m_s": [3552, 3980], "date": days})
    assert answer.findings.velocity.tolist() == [3552]


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_timestamps_of_pandas(zone):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([shot(3980, "2026-03-01"), shot(3552, "2027-01-02"), shot(3554, None)])
    frame["date"] = pandas.to_datetime(frame["date"]).dt.tz_localize(zone)
    assert UPV.assess(frame)[0].findings.velocity.tolist() == [3553]


def test_a_workbooks_dates(cli, tmp_path):
    book = Workbook()
    book.active.append(["Location", "Velocity (m/s)", "Test date"])
    book.active.append(["A", 3552, date(2027, 1, 2)])
    book.active.append(["A", 3980, datetime(2026, 2, 1, 9)])
    book.save(tmp_path / "survey.xlsx")
    (row,) = cli("assess", "upv", tmp_path / "survey.xlsx", "--format", "json").json
    assert row["mean_velocity_m_s"] == 3552


def test_a_date_holds_for_the_rows_below():
    first = [shot(3980, "2026-03-01"), shot(4100, "", "B")]
    assert velocities([*first, shot(3552, "2027-01-02"), shot(3600, '"', "B")]) == [3552, 3600]


def test_the_order_stops_only_a_sheet_whose_answer_it_changes():
    assert velocities([shot(3980, "2/1/27"), shot(3552, "1/3/27", "B")]) == [3980, 3552]
    cause = refusal([shot(3980, "2/1/27"), shot(3552, "1/3/27")])
    assert cause == notes.DAY_OR_MONTH_FIRST(("'2/1/27' (row 1)", "'1/3/27' (row 2)"))


@pytest.mark.parametrize(
    ("header", "latest"), [("Date (dd/mm/yy)", 3552), ("Test date (MM/DD/YYYY)", 3980)]
)
def test_a_header_may_state_the_order(header, latest):
    survey = {"location": ["A", "A"], "velocity_m_s": [3980, 3552], header: ["2/1/27", "1/3/27"]}
    assert UPV.assess(survey)[0].findings.velocity.tolist() == [latest]


def test_an_unreadable_date_matters_only_beside_another():
    one_visit = [shot(3980, "week 1"), shot(3990, "week 1")]
    assert velocities([*one_visit, shot(3552, "2027-01-02", "B")]) == [3985, 3552]
    cause = refusal([*one_visit, shot(3552, "2027-01-02")])
    assert cause == notes.UNREADABLE_DATES(("'week 1' (row 1)",))


def test_each_visits_traverse_is_its_own():
    survey = [
        {"location": "A", "path_mm": path, "time_us": 20 + 1000 * path / velocity, "date": day}
        | {"transmission": "indirect"}
        for velocity, day in ((4000, "2026-03-01"), (3500, "2027-01-02"))
        for path in (100, 200, 300, 400)
    ]
    assert velocities(survey) == approx([3500])


TWO_VISITS = [*shots(date="2026-03-01"), *faster(shots(date="2026-09-15"), 100)]


@pytest.mark.parametrize(
    ("drilled", "gain"),
    [("2026-01-01", 0), ("2026-09-14", 0), ("2026-09-15", 100), ("2/1/27", 100)],
)
def test_a_core_pairs_with_its_own_visit(drilled, gain, everywhere):
    lab = [core | {"date": drilled} for core in LAB]
    assert paired(TWO_VISITS, lab) == [velocity + gain for velocity in VELOCITIES]
    assert (everywhere(TWO_VISITS, lab)[0] == approx(FROM_LINE, abs=0.005)) == bool(gain)


@pytest.mark.parametrize("lab", [LAB, cores()])
def test_a_core_must_say_which_visit(lab):
    cause = refusal(TWO_VISITS, lab)
    assert cause == notes.CORE_OF_WHICH_DATE("P1 (row 1)", ("2026-03-01", "2026-09-15"))
    assert refusal(TWO_VISITS, [lab[0] | {"date": "4/10/26"}]).code == "day_or_month_first"


def test_an_age_settles_an_undated_core():
    young, old = shots(date="2026-03-01", age_days=28), shots(date="2026-09-15", age_days=226)
    lab = [core | {"age_days": 30} for core in LAB]
    assert paired([*young, *faster(old, 100)], lab) == VELOCITIES


def test_a_date_is_no_input_of_a_core():
    lab = [core | {"date": f"2027-01-{10 + n}"} for n, core in enumerate(cores())]
    assert [core.inputs for core in UPV.calibrate(columns(lab)).cores.rows] == [
        {"velocity_m_s": velocity} for velocity in VELOCITIES
    ]


def test_the_date_of_drilling_prevails_over_that_of_the_test():
    lab = [core | {"Test date": "2026-09-20", "Date cored": "2026-09-01"} for core in LAB]
    assert paired(TWO_VISITS, lab) == VELOCITIES


def test_predict_passes_dates_through(cli, save):
    rows = cli("predict", "upv", save("s.csv", [shot(3980, "2/1/27"), shot(3552, "soon")])).rows
    assert [row["date"] for row in rows] == ["2/1/27", "soon"]
    assert all(row["strength_mpa"] for row in rows)


def test_the_report_lists_an_earlier_visit(cli, save, tmp_path):
    survey = save("s.csv", [shot(3980, "1 March 2026"), shot(3552, "2 Jan 2027")])
    cli("assess", "upv", survey, "--out", tmp_path / "report.html")
    assert "1 March 2026: 3980 m/s" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_stations_form_takes_a_cores_date(client, record):
    client.post("/api/readings", json=TWO_VISITS)
    assert 'name="date"' in client.get("/locations/1").text
    core = without(LAB, "location")[0]
    for day in ("", "soon", "2026-04-01"):
        client.post("/locations/1/cores", data=core | {"date": day})
    (stored,) = at_the_station(record).findings.region.cores
    assert (stored.inputs["velocity_m_s"], stored.date) == (3800, "2026-04-01")


def test_the_station_refuses_a_place_until_its_visits_order_is_known(client, record):
    client.post("/api/readings", json=shot(3980, "2/1/27"))
    client.post("/api/readings", json=shot(3552, "1/3/27"))
    assert np.isnan(at_the_station(record).findings.velocity).all()
    correction = {"velocity_m_s": 3552, "date": "2027-03-01", "reason": "the date"}
    for day in ("March", correction["date"]):  # the first is refused, and changes nothing
        client.post("/locations/1/readings/2", data=correction | {"date": day})
    assert at_the_station(record).findings.velocity.tolist() == [3552]


def test_exports_keep_an_undated_reading_undated(cli, client, record, tmp_path):
    for reading in (shot(3980, "1 Mar 2026"), shot(3990, ""), shot(3552, "2/1/27")):
        client.post("/api/readings", json=reading)
    cli("report", "--record", record, "--table", "readings", "--out", tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert [row["date"] for row in rows] == ["2026-03-01", "undated", "2/1/2027"]


def test_a_sheet_that_grows_to_settle_its_order_is_not_stored_twice(cli, save, record):
    first = [shot(3980, "1/2/27")]
    for rows in (first, [*first, shot(3552, "1/25/27", "B")]):
        assert cli("import", save("s.csv", rows), "--record", record).status == 0
    assert at_the_station(record).findings.survey.shots.size == 2


@pytest.mark.parametrize(("by", "used", "unused"), [(-110, 3800, 3690), (110, 3910, 3800)])
def test_the_faster_velocity_counts_and_both_are_shown(by, used, unused, cli, save, record):
    lab = [*faster(cores()[:1], by), *cores()[1:]]
    said = notes.FasterReadingCounts(("P1",), (used,), (unused,))
    assert paired(shots(), lab)[0] == used
    assert said in assess(shots(), lab).remarks
    sheets = save("s.csv", shots()), "--cores", save("c.csv", lab)
    cli("import", *sheets, "--record", record)
    assert said in at_the_station(record).remarks
    report, export = record.with_suffix(".html"), record.with_suffix(".json")
    cli("assess", "upv", *sheets, "--out", report)
    assert said in notes_in(report.read_text(encoding="utf-8"))
    cli("report", "--record", record, "--table", "cores", "--out", export)
    assert json.loads(export.read_text(encoding="utf-8"))[0]["velocity_m_s"] == 3800 + by


def test_rounding_is_not_remarked_on():
    answer = assess(faster(shots(), 3), cores())
    assert notes.FasterReadingCounts not in map(type, answer.remarks)


def test_a_velocity_of_another_transmission_or_age_is_the_cores_own():
    survey = [*shots(age_days=365), *faster(shots(transmission="indirect"), 200)]
    site = UPV.calibrate(columns(faster(cores(age_days=28), -100)), survey=columns(survey))
    assert [core.inputs["velocity_m_s"] + 100 for core in site.cores.rows] == VELOCITIES


@FEW
@given(st.lists(st.tuples(st.integers(3900, 4400), st.integers(3000, 5000)), min_size=1), st.data())
def test_an_earlier_visit_to_undrilled_places_changes_nothing(everywhere, places, data):
    latest = [shot(now, "2027-01-02", f"U{n}") for n, (now, _) in enumerate(places)]
    earlier = [shot(then, "25 Mar 2026", f"U{n}") for n, (_, then) in enumerate(places)]
    survey = [*shots(date="2027-01-02"), *latest]
    both = data.draw(st.permutations([*survey, *earlier]))
    assert everywhere(both, LAB) == approx(everywhere(survey, LAB))


@FEW
@given(st.lists(st.floats(0, 0.1), min_size=8, max_size=8))
def test_cores_slower_than_their_places_never_raise_a_result(everywhere, shares):
    slower = [
        core | {"velocity_m_s": round(core["velocity_m_s"] * (1 - share))}
        for core, share in zip(cores(), shares, strict=True)
    ]
    assert everywhere(shots(), slower) == approx(everywhere(shots(), LAB))
