"""Play a made-up instrument, for a first try.

examples:
  pulsecrete instrument | pulsecrete listen upv --record trial.db
  pulsecrete instrument --pty

With --pty (not on Windows) it names a pseudo-terminal to give to `listen --serial`.
"""

import math
import os
import random
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from pulsecrete.commands.api import say
from pulsecrete.core.api import InputError

ROWS, COLUMNS = "ABCDE", 8
PATH_MM = 300
VOID = "D6"


def simulated_lines() -> Iterator[str]:
    """A wall's grid as `location,path_mm,time_us`, with a weak patch around one void."""
    scatter = random.Random(0)
    for row, letter in enumerate(ROWS):
        for column in range(1, COLUMNS + 1):
            name = f"{letter}{column}"
            patch = 620 * math.exp(-((row - 3) ** 2 + (column - 6) ** 2) / 4)
            velocity = 1700 if name == VOID else 4480 - 45 * row - patch + scatter.gauss(0, 45)
            yield f"{name},{PATH_MM},{1000 * PATH_MM / velocity:.1f}\r\n"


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
