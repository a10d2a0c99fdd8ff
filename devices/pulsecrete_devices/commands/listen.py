"""Store and score an instrument's lines, from a serial port or standard input.

examples:
  echo A1,300,70.2 | pulsecrete listen upv
  pulsecrete listen upv --serial COM3 --profile examples/instrument.toml region=Deck
  pulsecrete listen upv --profile examples/instrument.toml --dry-run

With no profile, a line is location,path_mm,time_us. Each reading is printed once it is on disk.
MODEL is put in service. To keep the record's own, name it as in-service.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from pulsecrete import load
from pulsecrete.commands.api import VOICE, add_model, parse_pairs, say
from pulsecrete.core.api import InputError, Task, plural
from pulsecrete.sheets.api import Form
from pulsecrete.structures.api import task_for
from pulsecrete_devices.commands.options import IN_SERVICE, add_intake, open_station, print_stored
from pulsecrete_devices.instruments.profile import load_profile
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import DEFAULT_MODEL, Station
from pulsecrete_devices.station.intake import NewReading, reading_form


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_intake(parser)
    parser.add_argument("--serial", metavar="PORT", help="such as COM3 or /dev/ttyUSB0")
    parser.add_argument("--profile", type=Path, metavar="FILE", help="the port and line layout")
    parser.add_argument(
        "--dry-run", action="store_true", help="show how lines parse; store nothing"
    )


def run(args: Namespace) -> int:
    from pulsecrete_devices.instruments.lines import excerpt_of, serial_port, standard_input

    first_form = reading_form(_task(args))
    profile = load_profile(args.profile).with_constants(parse_pairs(args.constants))
    profile.check(first_form)
    port = args.serial or profile.port.name
    counts = {"read": 0, "skipped": 0}

    def batches(station: Station | None) -> Iterator[list[NewReading]]:
        source = serial_port(port, profile.port, say) if port else standard_input(say)
        for lines in source:
            shots = []
            form = station.form() if station else first_form  # its model or project may change
            for line in lines:
                try:
                    shots.append(profile.parse(line, form))
                except InputError as error:
                    counts["skipped"] += 1
                    say(f"Skipped {excerpt_of(line)}: {error.words(VOICE)}")
            counts["read"] += len(shots)
            if shots:
                yield shots

    if args.dry_run:
        for shot in chain.from_iterable(batches(None)):
            print(_parsed(shot, first_form), flush=True)
    else:
        with open_station(args) as station:
            stored_ids = (
                [reading_id for reading_id, _ in station.add_readings(shots, port or "listen")]
                for shots in batches(station)
            )
            print_stored(station, stored_ids, args)
    read, skipped = plural(counts["read"], "reading"), plural(counts["skipped"], "line")
    say(f"Read {read}, and skipped {skipped}.")
    return 1 if counts["skipped"] and not counts["read"] else 0


def _task(args: Namespace) -> Task:
    """Found without making a record, which a dry run must not do."""
    named = None if args.model == IN_SERVICE else load(args.model)
    if not args.record.exists():
        return (named or load(DEFAULT_MODEL)).task
    with Record(args.record, create=not args.dry_run) as record:
        model = named or Station(record).model()
        return task_for(model.task, record.projects.code(args.project))


def _parsed(reading: NewReading, form: Form) -> str:
    place = reading.place
    names = {"region": place.region, "element": place.element}
    names["location"] = place.location if place.is_named else ""
    fields = [f"{name}={text!r}" for name, text in names.items() if text]
    worded = {column.name: column for column in form.columns if column.categories}
    for name, value in reading.inputs.items():
        fields.append(f"{name}={worded[name].spelt(value) if name in worded else round(value, 4)}")
    return " ".join([*fields, VOICE.joined(reading.faults + reading.cautions)]).rstrip()
