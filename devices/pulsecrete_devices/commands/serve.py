"""Serve the station's page: live readings, the map, cores, mixes and the report.

examples:
  pulsecrete serve
  pulsecrete serve --host 0.0.0.0 --model my-plant.onnx

By default only this computer can open it. With --host, others on the network can too,
by scanning the QR code that it shows.
"""

import logging
import socket
import sys
from argparse import ArgumentParser, Namespace

from pulsecrete.commands.options import say
from pulsecrete.errors import InputError
from pulsecrete_devices.commands.options import add_record

_WORKING_THREADS = 4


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


def run(args: Namespace) -> int:
    import segno
    from waitress import create_server

    from pulsecrete_devices.record.record import Record
    from pulsecrete_devices.station.changes import Station
    from pulsecrete_devices.web.api import MOST_WAITING
    from pulsecrete_devices.web.app import MOST_UPLOAD_BYTES, create_app
    from pulsecrete_devices.web.security import is_loopback, load_secret

    Station(Record(args.record))
    secret = None if is_loopback(args.host) else load_secret(args.record)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = create_server(
            create_app(args.record, secret, args.model),
            host=args.host,
            port=args.port,
            threads=MOST_WAITING + _WORKING_THREADS,
            max_request_body_size=MOST_UPLOAD_BYTES,
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot listen on {args.host}, port {args.port}: {error}") from error
    host = f"{socket.gethostname()}.local" if args.host == "0.0.0.0" else args.host
    host = f"[{host}]" if ":" in host else host
    port = getattr(server, "effective_port", args.port)
    address = f"http://{host}:{port}/" + (f"?secret={secret}" if secret else "")
    if secret:
        segno.make(address).terminal(sys.stderr, compact=sys.stderr.isatty(), border=2)
    say(f"The station is at {address}")
    server.run()
    return 0
