"""What the station's commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pulsecrete.commands.api import VOICE, add_unit, say
from pulsecrete.core.api import COLUMNS, Scale
from pulsecrete.sheets.api import to_columns, write_table
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station, refit_released

IN_SERVICE = "in-service"  # as MODEL, so that a restart does not undo `use`
_DEFAULT_RECORD = Path("pulsecrete.db")
_PRINTED = ("location", "velocity_m_s", *COLUMNS)


def add_record(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--record",
        type=Path,
        default=_DEFAULT_RECORD,
        metavar="FILE",
        help="default: %(default)s",
    )


def record_option(record: Record) -> str:
    """For a command that is printed for the user to run, which must reach the same record."""
    return "" if record.path == _DEFAULT_RECORD else f' --record "{record.path}"'


def add_intake(parser: ArgumentParser) -> None:
    parser.add_argument(
        "constants", nargs="*", metavar="name=value", help="for every reading, such as region=Deck"
    )
    add_record(parser)
    parser.add_argument("--project", metavar="NAME", help="open this project, and keep to it")
    parser.add_argument("--format", choices=("table", "csv", "json"))
    add_unit(parser)


@contextmanager
def open_record(path: Path, create: bool = True) -> Iterator[Record]:
    """Open the record, and replace an earlier release's model with today's of that name."""
    with Record(path, create) as record:
        if note := refit_released(record, str(path)):
            say(VOICE.sentence(note))
        yield record


@contextmanager
def open_station(args: Namespace) -> Iterator[Station]:
    """The station, with `args.model` in service. It opens `args.project`, and keeps to it."""
    with open_record(args.record) as record:
        station = Station(record)
        if args.model != IN_SERVICE:
            before = record.projects.model(None)
            station.use_model(args.model, args.project)
            if (now := record.projects.model(None)) != before and record.readings.last_id():
                say(f"{now.name} is now in service, in place of {before.name}.")
        elif args.project:
            station.open_project(args.project)
        if args.project:
            station = Station(record, record.projects.named(args.project).id)
        yield station


def destination(station: Station) -> str:
    """In the wrong folder, or without --record, what was stored would otherwise seem lost."""
    return f"The project is {station.project().name!r}, in {station.record.path.resolve()}."


def print_stored(station: Station, batches: Iterable[list[int]], args: Namespace) -> None:
    """Print each batch of readings as soon as it comes. Printing is the acknowledgement."""
    scale = Scale(args.unit)

    def blocks() -> Iterator[list[Any]]:
        for turn, batch in enumerate(filter(None, batches)):
            if not turn:
                say(destination(station))
            receipts = station.record.history.receipts(batch)
            records = [{name: getattr(r, name) for name in _PRINTED} for r in receipts]
            yield to_columns(scale.records(records))

    write_table(scale.names(_PRINTED), blocks(), args.format)
