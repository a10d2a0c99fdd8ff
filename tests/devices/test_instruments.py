import os
import shutil
import sys
from itertools import islice
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_up import REPOSITORY
from pulsecrete import InputError
from pulsecrete.survey.forms import survey_form
from pulsecrete.tables.reader import ReadOptions
from pulsecrete.tasks import UPV
from pulsecrete_devices.instruments.folder import Watcher
from pulsecrete_devices.instruments.lines import LineBuffer, serial_port
from pulsecrete_devices.instruments.profile import Port, Profile, load_profile

EXAMPLE = REPOSITORY / "examples" / "instrument.toml"


def test_standard_input_is_acknowledged_line_by_line(start, path):
    listener = start("listen", "upv", "--record", path)
    listener.stdin.write("location,path_mm,time_us\nA1,300,75\n")
    listener.stdin.flush()
    assert listener.stdout.readline().startswith("location,")
    assert listener.stdout.readline().startswith("A1,4000.0")
    out, err = listener.communicate("A2,30\nA3,300,7")
    assert (out.startswith("A3,"), "refused" in out, "skipped 2" in err) == (True, True, True)


def test_a_dry_run_shows_a_profiles_lines_and_stores_nothing(start, path):
    listener = start("listen", "upv", "--record", path, "--profile", EXAMPLE, "--dry-run")
    out, err = listener.communicate("POS=B7 L=30,0cm T=76,5us\nBATTERY LOW\n")
    assert all(part in out for part in ("location='B7'", "path_mm=300.0", "velocity_m_s=4000.0"))
    assert ("does not match" in err, path.exists()) == (True, False)


@pytest.mark.parametrize("text", ["baud = 1", "pattern = '('", "pattern = '(a)'", "fields = ["])
def test_a_bad_profile_is_named(text, tmp_path):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(InputError, match=r"p\.toml"):
        load_profile(tmp_path / "p.toml")


@given(st.binary(max_size=40) | st.text("AB0123456789,.-e \t", max_size=30).map(str.encode))
def test_any_line_is_a_reading_or_a_clear_refusal(line):
    try:
        shot = Profile().parse(line, survey_form(UPV))
    except InputError as error:
        assert str(error)
    else:
        assert {"path_mm", "time_us"} <= shot.inputs.keys()


@given(st.lists(st.integers(0, 30), max_size=8))
def test_lines_do_not_depend_on_how_the_bytes_arrive(cuts):
    data, buffer = b"A1,300,70\r\nA2,300,71\rA3,300,72\nA4,3", LineBuffer(print)
    edges = [0, *sorted(cuts), len(data)]
    lines = [
        line
        for index in range(len(cuts) + 1)
        for line in buffer.feed(data[edges[index] : edges[index + 1]])
    ]
    assert lines == [b"A1,300,70", b"A2,300,71", b"A3,300,72"]


def test_the_tail_of_an_endless_or_joined_line_is_no_reading():
    buffer = LineBuffer(print)
    assert buffer.feed(b"x" * 5000) + buffer.feed(b"1,300,70\nA2,300,71\n") == [b"A2,300,71"]
    buffer.spoil()
    assert buffer.feed(b"1,300,70\nA3,300,71\n") == [b"A3,300,71"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_serial_port_survives_noise_half_lines_and_unplugging(start, path, tmp_path):
    port = tmp_path / "tty"
    listener = start("listen", "upv", "--record", path, "--serial", port)
    assert "Waiting" in listener.stderr.readline()
    heard = []
    for sent in (b"\xff\x00noise\r\nA1,300,70\r\nA2,300,7", b"A3,300,72\r\n"):
        instrument, other_end = os.openpty()
        port.unlink(missing_ok=True)
        port.symlink_to(os.ttyname(other_end))
        next(line for line in listener.stderr if "Listening" in line)
        os.write(instrument, sent)
        heard.append(next(line for line in listener.stdout if line.startswith("A"))[:2])
        port.unlink()
        os.close(instrument)
        os.close(other_end)
    assert heard == ["A1", "A3"]


def test_a_watched_file_adds_each_reading_once(station, receipts, tmp_path):
    folder, clock = tmp_path / "exports", iter(range(0, 999, 2))
    folder.mkdir()
    file, said = folder / "day.csv", []
    watcher = Watcher(folder, ReadOptions(), said.append)

    def stored(polls=2):
        for _ in range(polls):
            for _, shots in watcher.poll(station.form(), next(clock)):
                station.add_readings(shots, "watch")
        return [(receipt.location, receipt.velocity_m_s) for receipt in receipts()]

    file.write_text("Location;UPV (km/s)\nA;4,2\nA;4,2\nB;4")
    assert stored(1) == []
    assert stored(1) == [("A", 4200)] * 2
    file.write_text("Location;UPV (km/s)\nA;4,2\nA;4,2\nB;4,1\nC;3,9")
    four = [("A", 4200), ("A", 4200), ("B", 4100), ("C", 3900)]
    assert stored(5) == four
    shutil.copy(file, folder / "copy.csv")
    (folder / "other.csv").write_text("nothing,useful\n1,2\n")
    assert stored(5) == four
    assert len(said) == 1
    file.write_text("Location;UPV (km/s)\nZ;4,0\nA;4,2\nA;4,2\nB;4,1\nC;3,9\n")
    watcher = Watcher(folder, ReadOptions(), said.append)
    assert stored(5) == [*four, ("Z", 4000)]


def watch_once(station, folder, **constants):
    watcher = Watcher(folder, ReadOptions(constants=constants), print)
    for now in (0, 9):
        for _, shots in watcher.poll(station.form(), now):
            station.add_readings(shots, "watch")
    ids = range(1, station.record.readings.last_id() + 1)
    return [receipt.velocity_m_s for receipt in station.record.history.receipts(ids)]


def test_two_surveys_that_start_alike_lose_no_row(station, tmp_path):
    (tmp_path / "a.csv").write_text("location,velocity_m_s\nA1,4200\nA2,4100\n")
    (tmp_path / "b.csv").write_text("location,velocity_m_s\nA1,4200\nA2,4300\n")
    assert watch_once(station, tmp_path) == [4200, 4100, 4200, 4300]


def test_a_longer_export_under_a_new_name_adds_only_its_new_rows(station, tmp_path):
    for rows in range(1, 6):
        lines = [f"A{row},{4000 + row}\n" for row in range(rows)]
        (tmp_path / f"{rows}.csv").write_text("".join(["location,velocity_m_s\n", *lines]))
    assert watch_once(station, tmp_path) == [4000, 4001, 4002, 4003, 4004]


def test_old_files_stay_out_of_a_new_region_or_project(station, tmp_path):
    (tmp_path / "a.csv").write_text("location,velocity_m_s\nA1,4200\n")
    watch_once(station, tmp_path, region="Deck")
    assert watch_once(station, tmp_path, region="Pier") == [4200]
    station.open_project("Next")
    assert watch_once(station, tmp_path) == [4200]


def test_a_folder_that_goes_missing_is_waited_for(tmp_path):
    (tmp_path / "stick").mkdir()
    said = []
    watcher = Watcher(tmp_path / "stick", ReadOptions(), said.append)
    (tmp_path / "stick").rmdir()
    assert ([*watcher.poll(survey_form(UPV)), *watcher.poll(survey_form(UPV))], len(said)) == (
        [],
        1,
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_port_is_read_while_another_process_holds_the_record(start, station, path):
    instrument, port = os.openpty()
    listener = start("listen", "upv", "--record", path, "--serial", os.ttyname(port))
    assert "Listening" in listener.stderr.readline()
    names = [f"{number:0>400}" for number in range(300)]  # more than a terminal's buffer holds
    with station.record.changing(), open(instrument, "w", closefd=False) as line:
        line.writelines(f"{name},300,70\n" for name in names)
        line.flush()
    listener.stdout.readline()
    assert [listener.stdout.readline().partition(",")[0] for _ in names] == names
    os.close(instrument)
    os.close(port)


def test_the_watch_command_prints_what_it_stores(start, path, tmp_path):
    (tmp_path / "a.csv").write_text("location,path_mm,time_us\nA1,300,75\n")
    watcher = start("watch", "upv", tmp_path, "--record", path)
    assert next(line for line in watcher.stdout if line.startswith("A1,4000"))


def test_a_port_that_rejects_its_settings_is_named(monkeypatch):
    error = pytest.importorskip("termios").error(22, "Invalid argument")
    monkeypatch.setattr("serial.Serial", Mock(side_effect=error))
    with pytest.raises(InputError, match=r"COM9 rejects its settings \(baudrate = 9600"):
        list(islice(serial_port("COM9", Port(), print), 2))


def test_a_file_that_is_no_port_is_not_waited_for(tmp_path):
    (tmp_path / "port").touch()
    with pytest.raises(InputError, match="rejects its settings"):
        list(islice(serial_port(str(tmp_path / "port"), Port(), print), 2))
