"""When `serve` opens the browser. A script that notes how it was started stands in for one."""

import os
import subprocess
import sys
from argparse import ArgumentParser
from types import SimpleNamespace

import pytest

from pulsecrete_devices.commands import serve
from pulsecrete_devices.web import server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there may DISPLAY be unset")

BROWSER = """#!/bin/sh
for descriptor in 0 1 2; do test -t $descriptor && terminal=yes; done
(: </dev/tty) 2>/dev/null && terminal=yes
echo "$1 ${terminal:-no} ${TERM:-none}" > "$0.log"
"""


@pytest.fixture
def opened(path, tmp_path, monkeypatch):
    """Start `serve` from a desktop's terminal, with no port, and return what the browser noted."""
    browser = tmp_path / "browser"
    browser.write_text(BROWSER)
    browser.chmod(0o755)
    for name, value in {"BROWSER": str(browser), "DISPLAY": ":0", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    for name in ("SSH_CONNECTION", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(server, "Server", lambda *_: SimpleNamespace(port=8765, run=lambda: None))
    start = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *given, **how: start(*given, **how).wait())

    def run(*options, is_terminal=True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
        parser = ArgumentParser()
        serve.add_arguments(parser)
        assert serve.run(parser.parse_args(["--record", os.fspath(path), *options])) == 0
        log = browser.with_suffix(".log")
        return log.read_text().split() if log.exists() else None

    return run


def test_the_browser_gets_the_address_and_no_terminal(opened):
    assert opened() == ["http://127.0.0.1:8765/", "no", "none"]


@pytest.mark.parametrize("options", [["--no-browser"], ["--host", "0.0.0.0"]])
def test_none_opens_if_that_is_asked_or_the_address_holds_the_secret(options, opened):
    assert opened(*options) is None


def test_none_opens_for_a_service(opened):
    assert opened(is_terminal=False) is None


@pytest.mark.parametrize(("name", "value"), [("DISPLAY", ""), ("SSH_CONNECTION", "any")])
def test_none_opens_away_from_the_desktop(name, value, opened, monkeypatch):
    monkeypatch.setenv(name, value)
    assert opened() is None
