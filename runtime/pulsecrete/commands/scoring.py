"""What the commands that score a table share."""

from argparse import ArgumentParser, Namespace

from pulsecrete.commands.options import (
    add_format,
    add_model,
    add_reading_options,
    reading_options,
    say,
    split_inputs,
)
from pulsecrete.files import refuse_overwriting
from pulsecrete.model import load
from pulsecrete.scoring import Scoring


def add_scoring_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.set_defaults(site=None)
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE|name=value",
        help="a table (- for standard input), and values that hold for every row",
    )
    add_format(parser)
    add_reading_options(parser)


def add_site_option(parser: ArgumentParser) -> None:
    parser.add_argument("--site", metavar="SITE.json", help="a calibration, from `calibrate`")


def start_scoring(args: Namespace, by_region: bool = False) -> Scoring:
    model = load(args.model)
    files, constants = split_inputs(args.inputs, most_files=1)
    refuse_overwriting(args.output, [*files, args.model, args.site])
    site = model.load_site(args.site) if args.site else None
    return Scoring(
        model, files[0] if files else None, reading_options(args, constants), site, by_region
    )


def finish_scoring(scoring: Scoring) -> int:
    """Give the account of it, and return the exit status."""
    for note in scoring.notes():
        say(note)
    return int(scoring.refused == scoring.rows)
