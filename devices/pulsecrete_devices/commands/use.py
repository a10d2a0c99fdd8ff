"""Put another model in service, even while the station runs.

example:
  pulsecrete use newer.onnx

A model that fails its checksum or its probes changes nothing. Earlier estimates stay on record.
If a region would lose its calibration, the command says so and stops.
"""

from argparse import ArgumentParser, Namespace

from pulsecrete.commands.api import add_model, say
from pulsecrete_devices.commands.options import add_record
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_record(parser)
    parser.add_argument("--project", help="open this project first")
    parser.add_argument(
        "--drop-calibrations",
        action="store_true",
        help="go ahead even if a region's cores give no calibration with this model",
    )


def run(args: Namespace) -> int:
    with Record(args.record, create=False) as record:
        Station(record).use_model(args.model, args.project, args.drop_calibrations)
    say(f"{args.model} is in service, and the open project is estimated with it.")
    return 0
