"""Take a survey's sheet, the laboratory's cores, or both into the record.

examples:
  pulsecrete import survey.csv --cores cores.csv --project "Mill Lane"
  pulsecrete import --cores later-cores.xlsx

The sheets are those of `assess`. Rows that an earlier import stored are not stored again.
A core that matches no place, or two, stops the command, and then nothing is stored.
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from pulsecrete.commands.api import (
    add_reading_options,
    reading_options,
    reading_sheets,
    say,
    split_inputs,
)
from pulsecrete.core.api import SHAPES, InputError
from pulsecrete.sheets.api import SheetFile
from pulsecrete.structures.api import core_form, task_for
from pulsecrete_devices.commands.options import add_record, open_record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.importing import import_sheets
from pulsecrete_devices.station.intake import reading_form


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
    add_record(parser)
    parser.add_argument("--project", metavar="NAME", help="open this project first")
    add_reading_options(parser)


def run(args: Namespace) -> int:
    files, constants = split_inputs(args.inputs, most_files=1)
    if not files and not args.cores:
        raise InputError("Give a survey's sheet, --cores, or both.")
    with open_record(args.record) as record:
        station = Station(record)
        task = task_for(station.model().task, record.projects.code(args.project))
        wanted = [SheetFile(path, reading_form(task), args.sheet) for path in files]
        if args.cores:
            form = core_form(task, has_survey=True)
            wanted.append(SheetFile(args.cores, form, args.cores_sheet))
        recall = partial(record.answers.recall, task.name)
        options = reading_options(args, constants)._replace(recall=recall)
        with reading_sheets(wanted, options) as sheets:
            shots = sheets[0] if files else None
            cores = sheets[-1] if args.cores else None
            imported = import_sheets(station, shots, cores, args.basis, args.project)
        say(f"{imported.sentence()} The project is {station.project().name!r}.")
    return 0
