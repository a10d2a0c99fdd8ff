"""Serve the station's page: live readings, the map, cores, mixes and the report.

examples:
  pulsecrete serve
  pulsecrete serve --host 0.0.0.0 --model my-plant.onnx

By default only this computer can open it, and on a desktop it opens in your browser. With --host,
others on the network can open it too, by scanning the QR code that it shows.
"""

import os
import socket
import subprocess
import sys
from argparse import ArgumentParser, Namespace

from pulsecrete.commands.api import say
from pulsecrete_devices.commands.options import add_record, open_record


def add_arguments(parser: ArgumentParser) -> None:
    add_record(parser)
    parser.add_argument("--port", type=int, default=8765, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="ADDRESS", help="this computer's address, or 0.0.0.0"
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="FILE",
        help="offer it on the Mix and Score pages",
    )
    parser.add_argument(
        "--exposure-table", metavar="FILE.toml", help="your country's limits, for the Mix page"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: Namespace) -> int:
    from pulsecrete_devices.web.app import create_app
    from pulsecrete_devices.web.security import is_loopback, load_secret
    from pulsecrete_devices.web.server import Server

    with open_record(args.record):
        secret = None if is_loopback(args.host) else load_secret(args.record)
        app = create_app(args.record, secret, args.model, args.exposure_table)
        server = Server(app, args.host, args.port)
        address = f"http://{_name_for(args.host)}:{server.port}/"
        if secret:
            import segno

            address += f"?secret={secret}"
            segno.make(address).terminal(sys.stderr, compact=sys.stderr.isatty(), border=2)
        say(f"The station is at {address}")
        # Other users can read a browser's command line, so it is never given the secret.
        if not (secret or args.no_browser) and _is_at_a_desktop():
            _open_browser(address)
        server.run()
    return 0


def _is_at_a_desktop() -> bool:
    """Not so for a service, a script, or a person who is signed in from elsewhere."""
    has_display = sys.platform in ("win32", "darwin") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY")
    )
    return has_display and sys.stderr.isatty() and "SSH_CONNECTION" not in os.environ


def _open_browser(address: str) -> None:
    """From a process with no terminal, which a text browser would take over."""
    subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", "-t", address],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name != "TERM"},
        start_new_session=True,
    )


def _name_for(host: str) -> str:
    """How a browser's address names this computer."""
    if host in ("0.0.0.0", "::"):
        return f"{socket.gethostname().partition('.')[0]}.local"
    return f"[{host}]" if ":" in host else host
