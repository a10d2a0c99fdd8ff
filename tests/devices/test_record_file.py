"""The record's one file is the whole record, and nothing replaces it."""

import http.client
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from benchmarks.kills import port_of, post
from benchmarks.timing import COMMAND
from made_up import REPOSITORY
from pulsecrete.core.modelfile.shipped import model_path
from pulsecrete_devices.record.record import Record

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
CORES = REPOSITORY / "examples" / "cores.csv"


def readings_in_a_copy_of(path):
    with Record(shutil.copy(path, path.with_name("copy.db"))) as copy:
        return copy.readings.last_id()


@posix_only
@pytest.mark.parametrize("stop", ["end of input", "SIGTERM", "SIGINT"])
def test_listen_leaves_one_whole_file(stop, start, path):
    listener = start("listen", "upv", "--record", path)
    print("A1,300,70", file=listener.stdin, flush=True)
    listener.stdout.readline()
    if stop.startswith("SIG"):
        listener.send_signal(getattr(signal, stop))
        listener.wait()
    assert "Traceback" not in listener.communicate()[1]
    assert list(path.parent.iterdir()) == [path]
    assert readings_in_a_copy_of(path) == 1


@posix_only
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGINT"])
def test_serve_leaves_one_whole_file_though_a_page_is_waiting(stop, start, path):
    server = start("serve", "--record", path, "--port", 0)
    port = port_of(server)
    post(port, "/api/readings", {"velocity_m_s": 4200})
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as page:
        page.request("GET", "/api/revision?after=2")
        post(port, "/api/predict", {"velocity_m_s": 4200})
        server.send_signal(getattr(signal, stop))
        assert "Traceback" not in server.communicate()[1]
    assert server.returncode == {"SIGINT": 130, "SIGTERM": -signal.SIGTERM}[stop]
    assert list(path.parent.iterdir()) == [path]
    assert readings_in_a_copy_of(path) == 1


def test_the_server_words_an_oversized_request(start, path):
    server = start("serve", "--record", path, "--port", 0)
    port = port_of(server)
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/api/readings", headers={"Content-Length": str(10**9)})
        answer = connection.getresponse()
        assert answer.status == 413
        assert b'{"error":"That is too much' in answer.read()


def test_commands_that_only_read_make_no_record(cli, start, path, tmp_path):
    assert cli("report", "--record", path, "--out", tmp_path / "r.csv").status == 2
    assert cli("backup", "--record", path, "--out", tmp_path / "b.db").status == 2
    start("listen", "in-service", "--record", path, "--dry-run").communicate("A1,300,70\n")
    assert list(tmp_path.iterdir()) == []
    path.touch()
    assert cli("report", "--record", path, "--out", tmp_path / "r.csv").status == 2
    assert path.read_bytes() == b""


@pytest.mark.parametrize("name", ["record.db", "record.db-wal", "model.bin"])
def test_no_output_replaces_a_record_or_a_model(name, cli, path, tmp_path):
    Record(path).close()
    shutil.copy(model_path("upv"), tmp_path / "model.bin")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert cli("predict", "upv", "velocity_m_s=4200", "--output", tmp_path / name).status == 2
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_no_output_replaces_the_file_on_standard_input(tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("velocity_m_s\n4200\n")
    with table.open() as source:
        done = subprocess.run([COMMAND, "predict", "upv", "-", "--output", table], stdin=source)
    assert done.returncode == 2
    assert table.read_text() == "velocity_m_s\n4200\n"


@pytest.mark.parametrize("output", ["nowhere/checks.csv", "checks.ods"])
def test_calibrate_keeps_its_old_file_if_its_output_fails(output, cli, tmp_path):
    site = tmp_path / "site.json"
    site.write_text("old")
    assert cli("calibrate", "upv", CORES, "--out", site, "--output", tmp_path / output).status == 2
    assert site.read_text() == "old"
