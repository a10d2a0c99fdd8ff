"""Write a project's report, or one of the record's tables.

examples:
  pulsecrete report --out report.html
  pulsecrete report --out report.html --detail revision=B
  pulsecrete report --out readings.xlsx
  pulsecrete report --out cores.csv --table cores
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands.api import (
    add_letter,
    add_presentation,
    add_unit,
    letter_from,
    presentation_from,
    say,
)
from pulsecrete.core.api import InputError, refuse_overwriting, replacing
from pulsecrete_devices.commands.options import add_record, open_record
from pulsecrete_devices.station.exports import TABLES, export_table


def add_arguments(parser: ArgumentParser) -> None:
    add_record(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".html, .csv, .json or .xlsx"
    )
    parser.add_argument("--table", choices=TABLES, default="readings", help="default: %(default)s")
    parser.add_argument("--project", metavar="NAME", help="default: the one that is open")
    add_unit(parser, default=None)
    add_presentation(parser)
    add_letter(parser)


def run(args: Namespace) -> int:
    refuse_overwriting(args.out, [args.record])
    ending = args.out.suffix.lower()
    if ending not in (".html", ".htm", ".csv", ".json", ".xlsx"):
        raise InputError(
            "End the name in .html for the report, or in .csv, .json or .xlsx for a table."
        )
    letter = letter_from(args)
    with open_record(args.record, create=False) as record:
        project = record.projects.named(args.project)
        if ending.startswith(".htm"):
            from pulsecrete_devices.station.reporting import project_report

            presentation = presentation_from(args, project.settings.presentation)
            page = project_report(record, project, presentation, amendments=letter)
            with replacing(args.out) as draft:
                draft.write_text(page, encoding="utf-8")
        elif letter.details:
            raise InputError("--detail is for the report, not for a table.")
        elif args.output_basis:
            raise InputError(
                "--output-basis is for the report. A table keeps its strengths as stored."
            )
        else:
            export_table(record, args.table, project, args.out, args.unit)
    say(f"Wrote {args.out}, of the project {project.name!r}.")
    return 0
