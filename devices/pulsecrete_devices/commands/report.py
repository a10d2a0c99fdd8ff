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

_DEFAULT_TABLE = "readings"
_REPORT_OPTIONS = ("detail", "title", "grades", "output_basis")


def add_arguments(parser: ArgumentParser) -> None:
    add_record(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".html, .csv, .json or .xlsx"
    )
    parser.add_argument("--table", choices=TABLES, help=f"default: {_DEFAULT_TABLE}")
    parser.add_argument("--project", metavar="NAME", help="default: the one that is open")
    add_unit(parser, default=None)
    add_presentation(parser)
    add_letter(parser)


def run(args: Namespace) -> int:
    refuse_overwriting(args.out, [args.record])
    is_report = _is_report(args)
    letter = letter_from(args)
    with open_record(args.record, create=False) as record:
        project = record.projects.named(args.project)
        if is_report:
            from pulsecrete_devices.station.reporting import project_report

            presentation = presentation_from(args, project.settings.presentation)
            page = project_report(record, project, presentation, amendments=letter)
            with replacing(args.out) as draft:
                draft.write_text(page, encoding="utf-8")
        else:
            export_table(record, args.table or _DEFAULT_TABLE, project, args.out, args.unit)
    say(f"Wrote {args.out}, of the project {project.name!r}.")
    return 0


def _is_report(args: Namespace) -> bool:
    """Or else a table. Raises InputError for an option that belongs to the other."""
    ending = args.out.suffix.lower()
    if ending in (".html", ".htm"):
        if args.table:
            raise InputError("For --table, end the name in .csv, .json or .xlsx.")
        return True
    if ending not in (".csv", ".json", ".xlsx"):
        raise InputError(
            "End the name in .html for the report, or in .csv, .json or .xlsx for a table."
        )
    for name in _REPORT_OPTIONS:
        if getattr(args, name):
            raise InputError(f"--{name.replace('_', '-')} is for the report, not for a table.")
    return False
