"""Store and score the files that instruments export into a folder.

example:
  pulsecrete watch upv exports region=Deck --column "Speed=velocity km/s"

A file is read once it has stopped changing. Like `import`, an edited or longer file replaces what
it gave before, and a copy adds nothing.
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pulsecrete.commands.api import VOICE, add_model, add_reading_options, reading_options, say
from pulsecrete.core.api import InputError
from pulsecrete_devices.commands.import_sheets import advice_on, say_differences
from pulsecrete_devices.commands.options import add_intake, open_station, print_stored
from pulsecrete_devices.instruments.folder import Watcher
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.recognising import UnclearSourceError
from pulsecrete_devices.station.watching import FolderFile, take_file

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
                yield from _take(station, file)
            time.sleep(_POLL_S)

    with open_station(args) as station:
        print_stored(station, batches(station), args)
    return 0


def _take(station: Station, file: FolderFile) -> Iterator[list[int]]:
    name = file.path.name
    try:
        taken = take_file(station, file)
    except InputError as error:
        advice = advice_on(error) if isinstance(error, UnclearSourceError) else ""
        say(f"{name} was not stored. {error.words(VOICE)} {advice}".strip())
        return
    yield taken.new_ids
    if not (taken.work.sheets or taken.work.notes or taken.held_back):
        say(f"{name}: read before, and not written since.")
    say_differences(taken.work, lists_added=False)  # those have just been printed
    if taken.held_back:
        say(f"{name}: its last line has no ending and is no whole reading, so it waits.")
