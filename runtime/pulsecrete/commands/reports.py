"""The options of the commands that write a report."""

from argparse import ArgumentParser, Namespace

from msgspec.structs import replace

from pulsecrete.commands.options import add_output_basis
from pulsecrete.structures.codes.grades import DEFAULT_GRADES, GRADE_TABLES
from pulsecrete.structures.report.settings import DEFAULT_TITLE, Presentation


def add_presentation(parser: ArgumentParser) -> None:
    """The command adds --unit itself."""
    add_output_basis(parser)
    parser.add_argument("--title", help=f'of the report; default: "{DEFAULT_TITLE}"')
    parser.add_argument(
        "--grades",
        choices=GRADE_TABLES,
        help=f"the table of quality grades; default: {DEFAULT_GRADES}",
    )


def presentation_from(args: Namespace, defaults: Presentation) -> Presentation:
    given = {name: getattr(args, name) for name in Presentation.__struct_fields__}
    return replace(defaults, **{name: value for name, value in given.items() if value})
