"""Copy the record into one consistent file, even while readings arrive.

example:
  pulsecrete backup --out backup-1.db
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands.api import say
from pulsecrete.core.api import InputError
from pulsecrete_devices.commands.options import add_record
from pulsecrete_devices.record.record import Record


def add_arguments(parser: ArgumentParser) -> None:
    add_record(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a new file")


def run(args: Namespace) -> int:
    if args.out.exists():
        raise InputError(f"{args.out} exists, and may be another record. Choose a new name.")
    with Record(args.record, create=False) as record:
        record.back_up(args.out)
    say(f"Wrote {args.out}. To restore it, use it as --record.")
    return 0
