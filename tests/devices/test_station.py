import sqlite3
from contextlib import closing

import openpyxl
import pandas
import pytest

import pulsecrete
from benchmarks.kills import kill_repeatedly
from pulsecrete import InputError
from pulsecrete_devices.record.connection import RecordError
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.corrections import correct_reading
from pulsecrete_devices.station.exports import TABLES
from pulsecrete_devices.station.regions import regions_of
from worded import NoteWith, codes_in, notes_in

UPV = pulsecrete.load("upv")
CORE = {"measured_mpa": 35, "core_length_mm": 200, "core_diameter_mm": 100}


def test_a_reading_gets_the_runtimes_estimate(add):
    place = add(path_mm=420, time_us=102.5, zero_offset_us=2.5, age_days=90)
    expected = UPV.predict({"velocity_m_s": 4200, "age_days": 90})
    assert (place["velocity_m_s"], place["strength_mpa"]) == (4200, expected.strength_mpa[0])


def test_repeated_shots_give_their_median_and_scatter_is_named(add):
    for velocity in (4200, 4.2, 4220):
        add(velocity_m_s=velocity)
    place = add(velocity_m_s=3900)
    assert (place["shots"], place["velocity_m_s"]) == (3, 4200)
    assert NoteWith("shots_scatter", lowest_m_s=3900, highest_m_s=4220) in notes_in(place["reason"])


def test_indirect_spacings_give_the_slope_whatever_the_offset(add):
    for path in (200, 300, 400):
        place = add(path_mm=path, time_us=9 + path / 4, transmission="indirect")
    assert place["velocity_m_s"] == pytest.approx(4000)


def test_one_path_measured_twice_gives_no_slope(add):
    add(path_mm=300, time_us=75, transmission="indirect")
    place = add(path_mm=301, time_us=75.4, transmission="indirect")
    assert place["velocity_m_s"] == pytest.approx(3996, abs=1)


def test_a_step_in_indirect_times_is_named(add):
    for path, time in ((200, 50), (300, 75), (400, 125), (500, 150)):
        place = add(path_mm=path, time_us=time, transmission="indirect")
    assert "no_straight_line" in codes_in(place["reason"])


def test_shots_at_an_earlier_age_are_left_out(add):
    add(velocity_m_s=3800, age_days=7)
    assert add(velocity_m_s=4200, age_days=28)["velocity_m_s"] == 4200


def test_cautions(add):
    assert "short_path" in codes_in(add("A", path_mm=80, time_us=19)["reason"])
    assert "steel_nearby" in codes_in(add("B", velocity_m_s=4300, steel_nearby="yes")["reason"])
    assert add("C", velocity_m_s=4250)["reason"] == ""
    shear = add("D", velocity_m_s=2600)
    assert "shear_arrival" in codes_in(shear["reason"])
    assert shear["velocity_m_s"] == 2600


def test_a_core_calibrates_its_own_region_and_transmission_only(add, station, places):
    cored = add("A", velocity_m_s=4200)
    add("B", velocity_m_s=4300)
    add("C", velocity_m_s=4300, region="Pier")
    add("D", velocity_m_s=4300, transmission="indirect")
    station.add_core(cored["id"], CORE)
    assert [place["status"] for place in places()] == ["calibrated"] * 2 + ["screening"] * 2
    site = UPV.calibrate(CORE | {"velocity_m_s": 4200})
    assert places()[1]["strength_mpa"] == pytest.approx(
        UPV.predict({"velocity_m_s": 4300}, site).strength_mpa[0]
    )
    logged = [(e.location, e.calibration_id) for e in station.record.history.estimates(1)]
    assert logged[4:] == [("A", 1), ("B", 1), ("D", None)]
    station.withdraw_core(1, "mislabelled")
    assert add("E", velocity_m_s=4250)["status"] == "screening"
    assert not any(place["cores"] for place in places())


@pytest.mark.parametrize(
    "wrong", [{"core_factor": 0.5}, {"measured_mpa": "x"}, {"core_diameter_mm": ""}]
)
def test_a_bad_core_changes_nothing(wrong, add, station):
    place = add(velocity_m_s=4200)
    with pytest.raises(InputError):
        station.add_core(place["id"], CORE | wrong)
    assert station.record.cores.of_project(1) == []


def test_a_core_entered_twice_counts_once(add, station):
    station.add_core(add(velocity_m_s=4200)["id"], CORE)
    with pytest.raises(InputError, match="already on record"):
        station.add_core(1, CORE)
    assert add("B", velocity_m_s=4200)["cores"] == 1


def test_a_core_that_has_lost_its_reading_calibrates_nothing_and_can_be_reached(
    add, station, client
):
    station.add_core(add(velocity_m_s=4200)["id"], CORE)
    station.record.readings.withdraw(1, "as version 1 allowed", None)
    assert add("B", velocity_m_s=4200)["status"] == "screening"
    assert "/locations/1?project=1#core" in client.get("/").text


def test_an_import_that_fails_opens_no_project(station, cli, path, tmp_path):
    (tmp_path / "lab.csv").write_text("location,measured_mpa\nNowhere,35\n")
    cli("import", "--cores", tmp_path / "lab.csv", "--record", path, "--project", "Bridge")
    assert station.project().name == "Survey"


def test_imported_files_of_one_equal_unnamed_shot_are_two_readings(receipts, cli, path, tmp_path):
    for name in ("a.csv", "b.csv", "a.csv"):
        (tmp_path / name).write_text("path_mm,time_us\n300,70.2\n")
        cli("import", tmp_path / name, "--record", path)
    assert len(receipts()) == 2


def test_an_import_with_the_decimal_mark_replaces_the_refused_row(places, cli, path, tmp_path):
    (tmp_path / "a.csv").write_text("location;path_mm;time_us\nA1;1.080;250\n")
    cli("import", tmp_path / "a.csv", "--record", path)
    cli("import", tmp_path / "a.csv", "--record", path, "--decimal", "comma")
    assert places()[0]["velocity_m_s"] == 4320
    assert not places()[0]["has_refused_shot"]


def test_the_mean_and_the_lowest_leave_out_an_excluded_location(add, station):
    strengths = [add(f"A{v}", velocity_m_s=v)["strength_mpa"] for v in (3400, 4200, 4400)]
    station.exclude(1, "a repair mortar")
    (region,) = regions_of(station.record, 1)
    assert region.findings[0].lowest_mpa == strengths[1]
    assert region.findings[0].mean_mpa == pytest.approx(sum(strengths[1:]) / 2)


def test_a_correction_keeps_the_old_value_and_refits_the_calibration(add, station, places):
    station.add_core(add("A", velocity_m_s=3200)["id"], CORE)
    before = add("B", velocity_m_s=4200)["strength_mpa"]
    correct_reading(station, 1, {"velocity_m_s": "4200"}, "typed 3 for 4")
    site = UPV.calibrate(CORE | {"velocity_m_s": 4200})
    expected = UPV.predict({"velocity_m_s": 4200}, site).strength_mpa
    old = station.record.readings.get(1)
    assert old.inputs == {"velocity_m_s": 3200}
    assert (old.replaced_by, old.withdrawal_reason) == (3, "typed 3 for 4")
    assert places()[1]["strength_mpa"] == pytest.approx(expected[0])
    assert expected[0] != pytest.approx(before)


def test_a_model_that_fails_leaves_the_old_one_in_service(
    add, station, places, cli, path, tmp_path
):
    first = add(velocity_m_s=4200)
    (tmp_path / "bad.onnx").write_bytes(UPV.file.content[:-9])
    for model in (tmp_path / "bad.onnx", "rac"):
        assert cli("use", model, "--record", path).status == 2
    assert add("B", velocity_m_s=4200)["strength_mpa"] == first["strength_mpa"]
    assert cli("use", "upv-convgru", "--record", path).status == 0
    newer = pulsecrete.load("upv-convgru")
    expected = newer.predict({"velocity_m_s": 4200}).strength_mpa[0]
    assert places()[0]["strength_mpa"] == pytest.approx(expected, rel=1e-12)
    makers = [estimate.model for estimate in station.record.history.estimates(1)]
    assert makers == [UPV.metadata.checksum] * 2 + [newer.metadata.checksum] * 2


def test_listen_can_keep_the_model_in_service(station, start, path):
    station.use_model("upv-convgru")
    start("listen", "in-service", "--record", path).communicate("A1,300,75\n")
    (estimate,) = station.record.history.estimates(1)
    assert estimate.model == pulsecrete.load("upv-convgru").metadata.checksum


def test_a_full_disk_is_a_clear_error_and_loses_nothing(add, station, receipts):
    station.record._db.run("PRAGMA max_page_count = 1")  # as many as it has
    stored = 0
    with pytest.raises(RecordError, match="disk is full"):
        for stored in range(999):
            add(f"P{stored}", velocity_m_s=4200)
    assert [receipt.status for receipt in receipts()] == ["screening"] * stored
    station.record._db.run("PRAGMA max_page_count = 99999")
    assert add("later", velocity_m_s=4200)["status"] == "screening"


def test_foreign_damaged_and_newer_records_are_left_alone(station, path, tmp_path):
    (tmp_path / "text.db").write_text("location,path_mm\n" * 99)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE theirs (x)")
    station.record._db.run("PRAGMA user_version = 99")
    for file, words in (
        (tmp_path / "text.db", "damaged"),
        (tmp_path / "other.db", "another"),
        (path, "Upgrade"),
    ):
        with pytest.raises(RecordError, match=words):
            Record(file)


def test_backup_and_exports(add, station, cli, path, tmp_path):
    station.add_core(add("=1+1", velocity_m_s=4200)["id"], CORE)
    add("B", velocity_m_s=4.2)
    assert cli("backup", "--record", path, "--out", tmp_path / "copy.db").status == 0
    for table in TABLES:
        for file in (f"{table}.csv", f"{table}.xlsx"):
            result = cli(
                "report",
                "--record",
                tmp_path / "copy.db",
                "--out",
                tmp_path / file,
                "--table",
                table,
            )
            assert result.status == 0
    readings = pandas.read_csv(tmp_path / "readings.csv")
    assert readings.location.tolist() == ["'=1+1", "B"]
    assert readings.status.tolist() == ["calibrated", "refused"]
    assert (readings.location_status_now[0], readings.model[0]) == (
        "calibrated",
        UPV.metadata.checksum,
    )
    assert openpyxl.load_workbook(tmp_path / "readings.xlsx").active["A2"].data_type == "s"


def test_projects_keep_their_readings_apart(add, station, cli, path, tmp_path):
    add("Old", velocity_m_s=4200)
    station.open_project("Bridge")
    add("New", velocity_m_s=4200)
    cli("report", "--record", path, "--out", tmp_path / "r.html", "--project", "Survey")
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Old" in html
    assert "New" not in html
    assert "no_cores" in codes_in(html)


def test_kills_lose_and_duplicate_nothing(path):
    outcome = kill_repeatedly(path, 8)
    assert outcome.pop("acknowledged") > 0
    assert set(outcome.values()) == {0}
