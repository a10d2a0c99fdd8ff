import os
from itertools import count

import openpyxl
import pytest

from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete_devices.instruments.folder import Watcher
from pulsecrete_devices.station.importing import undo_import
from pulsecrete_devices.station.recognising import UnclearSourceError
from pulsecrete_devices.station.watching import take_file

SHOT = "path_mm,time_us\n300,70.2\n"
HEADER = "location,path_mm,time_us\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "exports").mkdir()
    return tmp_path / "exports"


@pytest.fixture
def write(folder):
    """Each writing is a second later than the last."""
    clock = count(1)

    def export(text, name="day.csv"):
        (folder / name).write_text(text)
        os.utime(folder / name, (0, next(clock)))

    return export


@pytest.fixture
def said():
    return []


@pytest.fixture
def watch(station, folder, said):
    """Start `watch` anew, and return the open project's standing readings."""

    def run(decimal=None, **constants):
        watcher = Watcher(folder, ReadOptions({}, constants, decimal), said.append)
        for now in (0, 2, 9):
            for file in watcher.poll(station.form(), now):
                take_file(station, file)
        readings = station.record.readings.of_project(station.project().id)
        return [each for each in readings if not each.withdrawal_reason]

    return run


def times(readings):
    return [reading.inputs["time_us"] for reading in readings]


def test_a_file_that_grows_adds_only_its_new_rows(write, watch):
    write(f"{HEADER}A1,300,70\nA1,300,70\n")
    watch()
    write(f"{HEADER}A1,300,70\nA1,300,70\nA2,300,71\n")
    watch()
    assert times(watch()) == [70, 70, 71]


def test_two_files_of_one_equal_shot_are_two_readings(write, watch):
    write(SHOT, "a.csv")
    write(SHOT, "b.csv")
    assert times(watch()) == [70.2, 70.2]


def rows(*timed):
    return HEADER + "".join(f"A{n},300,{time}\n" for n, time in enumerate(timed))


def test_an_edited_file_is_a_revision_and_a_copy_adds_nothing(write, watch):
    write(rows(70, 71, 72, 73))
    watch()
    write(rows(70, 75, 72))
    write(rows(70, 75, 72), "later copy.csv")
    assert sorted(times(watch())) == [70, 72, 75]


def test_an_old_copy_waits_and_undoes_no_edit(write, watch, station):
    write(rows(70, 71, 72, 75))
    watch()
    write(rows(70, 71, 72, 73), "old.csv")
    with pytest.raises(UnclearSourceError):
        watch()
    assert times(station.record.readings.of_project(1)) == [70, 71, 72, 75]


def test_a_file_whose_import_is_undone_stays_out_until_it_is_written(write, watch, station):
    write(rows(70))
    watch()
    undo_import(station, 1)
    assert watch() == []
    write(rows(71))
    assert times(watch()) == [71]


def test_an_overwritten_file_is_new_under_a_new_region_or_project(write, watch, station):
    write(SHOT)
    watch(region="Deck")
    write(SHOT)
    assert [reading.place.region for reading in watch(region="Pier")] == ["Deck", "Pier"]
    station.open_project("Next")
    write(SHOT + "300,71\n")
    assert times(watch(region="Pier")) == [70.2, 71]


@pytest.mark.parametrize("first", [1, 4])
def test_a_file_that_grows_under_a_new_region_leaves_its_earlier_rows(first, write, watch):
    timed = range(70, 72 + first)
    write(rows(*timed[:first]))
    before = watch(region="Deck", zero_offset_us="2")
    for added in (1, 2):
        write(rows(*timed[: first + added]))
        readings = watch(region="Pier")
        assert readings[:first] == before
        assert [each.place.region for each in readings[first:]] == ["Pier"] * added
    assert watch(region="Pier") == readings


def test_an_overwritten_file_that_starts_alike_loses_no_row(write, watch):
    write(f"{HEADER}1,300,70\n2,300,71\n")
    watch()
    write(f"{HEADER}1,300,70\n2,300,72\n")
    assert len({reading.place for reading in watch()}) == 4


def test_an_untouched_file_stays_out_of_a_new_region_or_project(write, watch, station):
    write(SHOT)
    watch(region="Deck")
    assert len(watch(region="Pier")) == 1
    station.open_project("Next")
    assert watch() == []


def test_a_refused_row_is_read_again_with_its_decimal_mark(write, watch):
    write("location;path_mm;time_us\nA1;1.080;250\n")
    assert watch()[0].faults
    (reading,) = watch(decimal=",")
    assert reading.inputs["velocity_m_s"] == 4320
    assert watch() == [reading]


@pytest.mark.parametrize(("location", "places"), [("1", 2), ("P1", 2), ("Point 1", 2), ("B7", 1)])
def test_files_that_number_their_points_are_kept_apart(location, places, write, watch):
    write(f"{HEADER}{location},300,70\n", "a.csv")
    write(f"{HEADER}{location},300,90\n", "b.csv")
    assert len({reading.place for reading in watch()}) == places


@pytest.mark.parametrize("written", ["A", "A2,30", "A2,300,7", "A2,300,71", "A2,300,71.5"])
def test_a_half_written_line_leaves_no_phantom(written, write, watch):
    write(f"{HEADER}A1,300,70\n{written}")
    assert not any(reading.faults for reading in watch())
    write(f"{HEADER}A1,300,70\nA2,300,71.5\n")
    assert times(watch()) == [70, 71.5]


def test_a_last_line_with_no_ending_is_stored(write, watch):
    write(SHOT.strip())
    watch()
    assert times(watch()) == [70.2]


def test_unread_columns_and_files_are_named(write, watch, said):
    write("location,velocity_m_s,Gain\nA1,4200,3\n")
    write("nothing,useful\n1,2\n", "other.csv")
    watch()
    assert "Left unread: 'Gain'" in said[0]
    assert said[1].startswith("Not read")


def test_a_workbook_that_is_locked_for_a_while_is_read_later(watch, folder, said, monkeypatch):
    book = openpyxl.Workbook()
    for row in (["path_mm", "time_us"], [300, 70.2]):
        book.active.append(row)
    book.save(folder / "day.xlsx")

    def locked(*_):
        monkeypatch.undo()
        raise PermissionError(13, "It is being used by another process")

    monkeypatch.setattr("pathlib.Path.open", locked)
    assert times(watch()) == [70.2]
    assert "another process" in said[0]


def test_a_folder_that_goes_missing_is_waited_for(station, folder, said):
    watcher = Watcher(folder, ReadOptions(), said.append)
    folder.rmdir()
    assert [*watcher.poll(station.form()), *watcher.poll(station.form())] == []
    assert len(said) == 1


def test_the_command_prints_what_it_stores(start, path, folder, write):
    write(f"{HEADER}A1,300,75\n")
    watcher = start("watch", "upv", folder, "--record", path)
    assert next(line for line in watcher.stdout if line.startswith("A1,4000"))
