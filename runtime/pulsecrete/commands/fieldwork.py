"""The options of the commands that read cores beside a survey, and report on them."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from pulsecrete.commands.letter import is_report
from pulsecrete.commands.options import add_output_basis, parse_pairs, say
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import refuse_overwriting
from pulsecrete.core.specimens import RULES, SHAPES
from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete.sheets.sheet_files import ReadSheet, SheetFile, read_files
from pulsecrete.sheets.writing.writer import choose_form
from pulsecrete.structures.codes.grades import GRADE_TABLES
from pulsecrete.structures.codes.registry import CODES, DEFAULT_CODE
from pulsecrete.structures.fieldwork import Choices
from pulsecrete.structures.report.settings import DEFAULT_TITLE, Presentation


def add_core_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--basis", choices=SHAPES, help="of a plant's results, or of cores with no dimensions"
    )
    parser.add_argument(
        "--rule", choices=RULES, help="converts short cores; default: the code of practice's own"
    )
    parser.add_argument(
        "--code",
        type=str.lower,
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
    if is_report(args.output):
        raise InputError("--output writes a table. For the report, give `assess` --out.")
    choose_form(args.format, args.output)


def choices_from(args: Namespace) -> Choices:
    for given in args.exclude:
        if "=" not in given:
            raise InputError(f'Say why the place is excluded: --exclude "{given}=REASON".')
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


def add_presentation(parser: ArgumentParser) -> None:
    """The command adds --unit itself."""
    add_output_basis(parser)
    parser.add_argument("--title", help=f'of the report; default: "{DEFAULT_TITLE}"')
    parser.add_argument(
        "--grades",
        choices=GRADE_TABLES,
        help="an Indian table of quality grades; default: none",
    )


def presentation_from(args: Namespace, defaults: Presentation) -> Presentation:
    given = {name: getattr(args, name) for name in Presentation.__struct_fields__}
    return replace(defaults, **{name: value for name, value in given.items() if value})
