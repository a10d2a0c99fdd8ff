import os
import sys
from itertools import islice
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from serial import SerialException

from made_up import REPOSITORY
from pulsecrete import InputError
from pulsecrete.core.tasks.upv import UPV
from pulsecrete.structures.survey.columns import survey_form
from pulsecrete_devices.instruments.lines import LineBuffer, _DriverError, serial_port
from pulsecrete_devices.instruments.profile import Port, Profile, load_profile
from pulsecrete_devices.station.project_form import save_project

EXAMPLE = REPOSITORY / "examples" / "instrument.toml"


def test_standard_input_is_acknowledged_line_by_line(start, path):
    listener = start("listen", "upv", "--record", path)
    listener.stdin.write("location,path_mm,time_us\nA1,300,75\n")
    listener.stdin.flush()
    assert listener.stdout.readline().startswith("location,")
    assert listener.stdout.readline().startswith("A1,4000.0")
    out, err = listener.communicate("A2,30\nA3,300,7")
    assert (out.startswith("A3,"), "refused" in out, "skipped 2" in err) == (True, True, True)


def test_impacts_follow_a_code_of_practice_that_is_chosen_while_it_listens(
    start, station, path, tmp_path
):
    profile = tmp_path / "hammer.toml"
    profile.write_text(f"fields = {['location', *(f'R{n}' for n in range(1, 11))]}")
    listener = start("listen", "upv", "--record", path, "--profile", profile)
    impacts = "30,30,30,30,30,30,34,34,34,34\n"
    print(f"A1,{impacts}", file=listener.stdin, flush=True)
    listener.stdout.readline()
    station.open_project("Next")
    save_project(station, {"code": "aci"}, {})
    listener.communicate(f"A2,{impacts}")
    by_median, by_mean = (station.record.readings.get(n).inputs["rebound"] for n in (1, 2))
    assert (by_median, by_mean) == pytest.approx((30, 31.6))


def test_a_dry_run_shows_a_profiles_lines_and_stores_nothing(start, path):
    listener = start("listen", "upv", "--record", path, "--profile", EXAMPLE, "--dry-run")
    out, err = listener.communicate("POS=B7 L=30,0cm T=76,5us\nBATTERY LOW\n")
    assert out == (
        "location='B7' path_mm=300.0 time_us=76.5 transmission=direct zero_offset_us=1.5 "
        "velocity_m_s=4000.0\n"
    )
    assert "Skipped 'BATTERY LOW': it does not match" in err
    assert not path.exists()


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


def on_windows(number, words):
    """As pyserial words a failure to set the port up. Python gives all of these the errno 22."""
    return SerialException(
        "Cannot configure port, something went wrong. "
        f"Original message: OSError(22, {words!r}, None, {number})"
    )


@pytest.mark.parametrize(
    "error",
    [
        on_windows(31, "A device attached to the system is not functioning."),
        on_windows(121, "The semaphore timeout period has expired."),
        SerialException("could not open port 'COM9': OSError(22, 'Zeitlimit', None, 121)"),
        SerialException("Could not configure port: (6, 'Device not configured')"),
        SerialException("Could not configure port: (5, 'Input/output error')"),
        SerialException(2, "could not open port COM9: [Errno 2] No such file or directory: 'COM9'"),
        ValueError("Failed to set custom baud rate (22): [Errno 5] Input/output error"),
        _DriverError(6, "Device not configured"),
    ],
)
def test_a_port_that_fails_is_waited_for(error, monkeypatch):
    monkeypatch.setattr("serial.Serial", Mock(side_effect=[error, error, LookupError]))
    monkeypatch.setattr("pulsecrete_devices.instruments.lines._RETRY_S", 0.001)
    said = []
    with pytest.raises(LookupError):  # at the third try
        list(serial_port("COM9", Port(), said.append))
    assert said == [f"Waiting for COM9: {error}"]


@pytest.mark.parametrize(
    "error",
    [
        on_windows(87, "The parameter is incorrect."),
        _DriverError(22, "Invalid argument"),
        ValueError("Failed to set custom baud rate (5): [Errno 22] Invalid argument"),
        ValueError("Not a valid stop bit size: 3"),
    ],
)
def test_a_port_that_rejects_its_settings_is_named(error, monkeypatch):
    monkeypatch.setattr("serial.Serial", Mock(side_effect=[error, LookupError]))
    with pytest.raises(InputError, match=r"COM9 rejects its settings \(baudrate = 9600"):
        list(serial_port("COM9", Port(), print))


def test_a_file_that_is_no_port_is_not_waited_for(tmp_path):
    (tmp_path / "port").touch()
    with pytest.raises(InputError, match="rejects its settings"):
        list(islice(serial_port(str(tmp_path / "port"), Port(), print), 2))
