"""Take a survey's sheet, the laboratory's cores, or both into the record.

examples:
  pulsecrete import survey.csv --cores cores.csv --project "Mill Lane"
  pulsecrete import --cores later-cores.xlsx
  pulsecrete import --undo 3

The sheets are those of `assess`. A sheet that comes again replaces what it gave before, and the
differences are printed. A core that matches no place, or two, stops the command, and then nothing
is stored.
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from pulsecrete.commands.api import (
    VOICE,
    add_reading_options,
    reading_options,
    reading_sheets,
    say,
    split_inputs,
)
from pulsecrete.core.api import SHAPES, InputError
from pulsecrete.sheets.api import SheetFile
from pulsecrete.structures.api import core_form, task_for
from pulsecrete_devices.commands.options import add_record, destination, open_record, record_option
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.record.sources import SheetKind
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.importing import GivenSheet, Import, import_sheets, undo_import
from pulsecrete_devices.station.intake import reading_form
from pulsecrete_devices.station.recognising import NEW_SHEET, UnclearSourceError

_OPTIONS = {"readings": "--revises", "cores": "--cores-revise"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="SURVEY|name=value",
        help="the readings, and values that hold for every row",
    )
    parser.add_argument("--cores", metavar="CORES", help="the laboratory's sheet")
    parser.add_argument("--cores-sheet", metavar="NAME", help="its workbook's sheet")
    parser.add_argument("--basis", choices=SHAPES, help="of cores with no dimensions")
    for kind, option in _OPTIONS.items():
        meaning = f"the earlier sheet that the {kind} replace, or {NEW_SHEET}"
        parser.add_argument(option, default="", metavar="SHEET", help=meaning)
    parser.add_argument("--history", action="store_true", help="list the project's imports")
    parser.add_argument("--undo", type=int, metavar="N", help="undo the import of this number")
    add_record(parser)
    parser.add_argument("--project", metavar="NAME", help="open this project first")
    add_reading_options(parser)


def run(args: Namespace) -> int:
    has_survey = bool(split_inputs(args.inputs, most_files=1)[0])
    has_sheets = has_survey or bool(args.cores)
    if has_sheets + args.history + (args.undo is not None) != 1:
        raise InputError("Give a survey's sheet, --cores, or both. Or else --history, or --undo.")
    _refuse_unused_options(args, has_survey)
    with open_record(args.record, create=has_sheets) as record:
        if args.history:
            _print_history(record, args.project)
            return 0
        if has_sheets:
            station = Station(record)
            work = _import(station, args)
        else:
            station = Station(record, record.projects.named(args.project).id)
            work = undo_import(station, args.undo)
        say(f"{work.headline()} {destination(station)}")
        say_differences(work)
    return 0


def say_differences(work: Import, lists_added: bool = True) -> None:
    for sheet in work.sheets:
        say(sheet.account())
        for each in () if sheet.is_first else sheet.differences:
            if each.before or lists_added:
                say(f"  {each.change} {each.place}: {each.words(work.columns, VOICE)}")
    for sentence in work.sentences(VOICE):
        say(sentence)
    if work.number:
        say(f"To undo this: pulsecrete import --undo {work.number}{record_option(work.record)}")


def advice_on(error: UnclearSourceError) -> str:
    option, name = _OPTIONS[error.kind], error.sources[0].name
    replacing = f'{option} "{name}" to replace that sheet'
    return f"Import it with {replacing}, or {option} {NEW_SHEET} to add it."


def _refuse_unused_options(args: Namespace, has_survey: bool) -> None:
    if args.revises and not has_survey:
        raise InputError("--revises is for a survey's sheet. For --cores, give --cores-revise.")
    if (args.cores_sheet or args.cores_revise or args.basis) and not args.cores:
        raise InputError("--cores-sheet, --cores-revise and --basis are for --cores.")
    if args.inputs and not (has_survey or args.cores):
        raise InputError(
            "A name=value is for the rows of a sheet, and not for --history or --undo."
        )


def _import(station: Station, args: Namespace) -> Import:
    record = station.record
    files, constants = split_inputs(args.inputs, most_files=1)
    task = task_for(station.model().task, record.projects.code(args.project))
    wanted = [SheetFile(path, reading_form(task), args.sheet) for path in files]
    if args.cores:
        sheet = args.cores_sheet or (None if files else args.sheet)
        wanted.append(SheetFile(args.cores, core_form(task, has_survey=True), sheet))
    recall = partial(record.answers.recall, task.name)
    options = reading_options(args, constants)._replace(recall=recall)
    with reading_sheets(wanted, options) as sheets:
        given: dict[SheetKind, GivenSheet] = {}
        if files:
            given["readings"] = GivenSheet(sheets[0], choice=args.revises)
        if args.cores:
            given["cores"] = GivenSheet(sheets[-1], choice=args.cores_revise)
        try:
            return import_sheets(station, given, args.basis, args.project)
        except UnclearSourceError as error:
            raise InputError(f"{error.words(VOICE)} {advice_on(error)}") from error


def _print_history(record: Record, project: str | None) -> None:
    for each in reversed(record.sources.imports(record.projects.named(project).id)):
        undone = f" Undone by import {each.undone_by}." if each.undone_by else ""
        print(f"{each.number:>4}  {each.clock} UTC  {each.account}{undone}")
