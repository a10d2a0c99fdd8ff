"""What the station must do on Windows and macOS, held wherever the tests run."""

import mimetypes
import socket

import pytest

from benchmarks.kills import port_of
from pulsecrete_devices.web.app import create_app


def test_the_record_asks_macos_for_a_full_sync(station):
    assert station.record._db.value("PRAGMA fullfsync") == 1


def test_a_second_station_is_refused_the_port(start, path):
    first = start("serve", "--record", path, "--port", 0)
    second = start("serve", "--record", path, "--port", port_of(first))
    assert "another program has it" in second.communicate(timeout=60)[1]
    assert second.returncode == 2


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_a_port_that_is_taken_on_loopback_is_refused_for_either_address(host, cli, path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        result = cli("serve", "--record", path, "--host", host, "--port", other.getsockname()[1])
    assert result.status == 2
    assert "another program has it" in result.err


def test_a_port_that_cannot_exist_is_refused(cli, path):
    assert cli("serve", "--record", path, "--port", 70_000).status == 2


def test_scripts_are_served_as_scripts_whatever_the_registry_says(path):
    mimetypes.add_type("text/plain", ".js")
    assert create_app(path).test_client().get("/static/forms.js").mimetype == "text/javascript"
