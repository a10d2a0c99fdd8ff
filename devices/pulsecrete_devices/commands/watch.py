"""Store and score the files that instruments export into a folder.

example:
  pulsecrete watch upv exports region=Deck --column "Speed=velocity km/s"

A file is read once it has stopped changing. One that has only grown adds just its new rows.
A copy, a renamed file and an edited one are new files, and all their rows are stored.
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pulsecrete.commands.api import add_model, add_reading_options, reading_options, say
from pulsecrete.core.api import plural
from pulsecrete_devices.commands.options import add_intake, open_station, print_stored
from pulsecrete_devices.instruments.folder import Watcher
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.watching import Taken, take_file

_POLL_S = 0.5


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    add_intake(parser)
    add_reading_options(parser)


def run(args: Namespace) -> int:
    watcher = Watcher(args.folder, reading_options(args, args.constants), say)

    def batches(station: Station) -> Iterator[list[int]]:
        say(f"Watching {args.folder}, for the project {station.project().name!r}.")
        while True:
            form = station.form()
            recall = partial(station.record.answers.recall, form.task.name)
            for file in watcher.poll(form, recall=recall):
                taken = take_file(station, file)
                yield taken.new_ids
                say(f"{file.path.name}: {_account(taken)}")
            time.sleep(_POLL_S)

    with open_station(args) as station:
        print_stored(station, batches(station), args)
    return 0


def _account(taken: Taken) -> str:
    rows = plural(len(taken.new_ids) + taken.known, "row")
    said = [f"{rows}, {taken.known} already on record."]
    if taken.is_rewritten:
        said.append("It does not continue the earlier file of this name, so all its rows are new.")
    if taken.held_back:
        said.append("Its last line has no ending and is no whole reading, so it waits.")
    return " ".join(said)
