"""Store and score the files that instruments export into a folder.

example:
  pulsecrete watch upv exports region=Deck --column "Speed=velocity km/s"

A file is read once it has stopped changing. Seeing it again, or with more rows, adds only new rows.
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from pulsecrete.commands.options import add_model, add_reading_options, reading_options, say
from pulsecrete.notes import plural
from pulsecrete_devices.commands.options import add_intake, open_station, print_stored

_POLL_S = 0.5
_ROWS_PER_TRANSACTION = 1000


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    add_intake(parser)
    add_reading_options(parser)


def run(args: Namespace) -> int:
    from pulsecrete_devices.instruments.folder import Watcher

    watcher = Watcher(args.folder, reading_options(args, args.constants), say)
    station = open_station(args)

    def batches() -> Iterator[list[int]]:
        say(f"Watching {args.folder}.")
        while True:
            for path, shots in watcher.poll(station.form()):
                known = len(shots)
                for start in range(0, len(shots), _ROWS_PER_TRANSACTION):
                    part = shots[start : start + _ROWS_PER_TRANSACTION]
                    new = [i for i, is_new in station.add_readings(part, path.name) if is_new]
                    known -= len(new)
                    yield new
                say(f"{path.name}: {plural(len(shots), 'row')}, {known} already on record.")
            time.sleep(_POLL_S)

    print_stored(station, batches(), args)
    return 0
