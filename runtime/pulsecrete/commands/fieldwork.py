"""The options of the commands that read cores beside a survey."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from pulsecrete.commands.options import parse_pairs, say
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import refuse_overwriting
from pulsecrete.core.specimens import RULES, SHAPES
from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete.sheets.sheet_files import ReadSheet, SheetFile, read_files
from pulsecrete.sheets.writing.writer import choose_form
from pulsecrete.structures.codes.registry import CODES, DEFAULT_CODE
from pulsecrete.structures.fieldwork import Choices


def add_core_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--basis", choices=SHAPES, help="of a plant's results, or of cores with no dimensions"
    )
    parser.add_argument(
        "--rule", choices=RULES, help="converts short cores; default: the code of practice's own"
    )
    parser.add_argument(
        "--code",
        choices=CODES,
        default=DEFAULT_CODE,
        help="the code of practice; default: %(default)s",
    )
    parser.add_argument("--region", metavar="NAME", help="use this region only")
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="PLACE=REASON",
        help="leave a place (LOCATION, or ELEMENT/LOCATION) out of the results, and record why",
    )


def check_both_outputs(args: Namespace, inputs: list[str]) -> None:
    """Stop, before any work, if --out or --output cannot be written."""
    for output in (args.out, args.output):
        refuse_overwriting(output, inputs)
    if args.out and args.output and args.output.resolve() == args.out.resolve():
        raise InputError("--out and --output must differ.")
    choose_form(args.format, args.output)


def choices_from(args: Namespace) -> Choices:
    return Choices(args.basis, args.rule, args.code, args.region, None, parse_pairs(args.exclude))


@contextmanager
def reading_sheets(files: list[SheetFile], options: ReadOptions) -> Iterator[list[ReadSheet]]:
    """The sheets. Once they have been used, it says how each was read."""
    read = read_files(files, options)
    try:
        yield read
    finally:
        for each in read:
            for sentence in each.account(VOICE):
                say(sentence)
