"""Play a made-up instrument, for a first try.

examples:
  pulsecrete instrument | pulsecrete listen upv --record trial.db
  pulsecrete instrument --pty

With --pty (not on Windows) it names a pseudo-terminal to give to `listen --serial`.
"""

import os
import sys
import time
from argparse import ArgumentParser, Namespace

from pulsecrete.commands.api import say
from pulsecrete.core.api import InputError
from pulsecrete_devices.instruments.simulator import simulated_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--pty", action="store_true", help="send to a pseudo-terminal")
    parser.add_argument(
        "--interval", type=float, default=0.2, metavar="S", help="default: %(default)s"
    )


def run(args: Namespace) -> int:
    if not args.pty:
        _send(sys.stdout.fileno(), args.interval)
        return 0
    if sys.platform == "win32":
        raise InputError("Windows has no pseudo-terminal. Pipe this command into `listen` instead.")
    instrument, port = os.openpty()
    say(f"Run: pulsecrete listen upv --serial {os.ttyname(port)}")
    say("Then press Enter here to take the readings, and Ctrl-D to stop.")
    for _ in sys.stdin:
        _send(instrument, args.interval)
    return 0


def _send(descriptor: int, interval: float) -> None:
    for line in simulated_lines():
        os.write(descriptor, line.encode())
        time.sleep(max(interval, 0))
