"""From a survey's sheet and the laboratory's cores to each region's strength, and a report.

examples:
  pulsecrete assess upv survey.csv --out screening.html
  pulsecrete assess upv survey.csv --cores cores.csv --out report.html --project "Mill Lane"
  pulsecrete assess upv survey.xlsx --cores lab.xlsx --exclude "C4/Bottom=repaired" --unit psi
  pulsecrete assess upv --cores cores.csv --out report.html

SURVEY has a row for each shot, or Time 1, Time 2, Time 3 across, with any of region, element
and location. CORES names each core's place in the same way, with measured_mpa and its length
and diameter. design_strength_mpa, as a column or as name=value, gives each region a verdict; it
may be a class, such as C25/30. A core may name only its region. With no cores, it screens the
survey and says where to drill. With no SURVEY, the cores stand alone.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pulsecrete.commands import fieldwork, options
from pulsecrete.commands.letter import add_letter, is_report, letter_from
from pulsecrete.commands.options import reading_options, say, split_inputs
from pulsecrete.commands.voice import voice_in
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import replacing
from pulsecrete.core.modelfile.shipped import model_path
from pulsecrete.core.notes import capital
from pulsecrete.core.places import UNNAMED_REGION
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.model import load
from pulsecrete.sheets.reading.numbers import Dialect
from pulsecrete.sheets.sheet_files import SheetFile
from pulsecrete.sheets.writing.cells import Blocks
from pulsecrete.sheets.writing.writer import choose_form, write_table
from pulsecrete.sheets.writing.xlsx import write_sheets
from pulsecrete.structures.assessment.answer import Assessment
from pulsecrete.structures.assessment.surveys import assess_sheets
from pulsecrete.structures.codes.registry import task_for
from pulsecrete.structures.report.settings import Presentation
from pulsecrete.structures.report.tables import NAMES, Columns, Tables
from pulsecrete.structures.survey.columns import core_form, shot_task, survey_form
from pulsecrete.structures.voices import REPORT

_EVERY_REGION = ""
_OF_THE_REPORT = ("project", "title", "detail", "grades")
_IN_WORDS = ("drill_at", "reason")  # too long for a terminal's table


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="SURVEY|name=value",
        help="the readings, and values that hold for every row",
    )
    parser.add_argument("--cores", metavar="CORES", help="the laboratory's sheet")
    parser.add_argument("--cores-sheet", metavar="NAME", help="its workbook's sheet")
    parser.add_argument("--out", type=Path, metavar="REPORT", help="an .html or .xlsx file")
    fieldwork.add_core_options(parser)
    parser.add_argument(
        "--small-region",
        action="append",
        nargs="?",
        const=_EVERY_REGION,
        default=[],
        metavar="NAME",
        help="state that a region is of 30 m3 or less; with no name, that all are",
    )
    parser.add_argument("--table", choices=NAMES, default=NAMES[0], help="default: %(default)s")
    parser.add_argument("--project", metavar="NAME", help="default: the survey's file name")
    add_letter(parser)
    fieldwork.add_presentation(parser)
    options.add_format(parser)
    options.add_reading_options(parser)


def run(args: Namespace) -> int:
    model = load(args.model)
    shot_task(model.task)  # a model of mixes has no survey
    files, constants = split_inputs(args.inputs)
    if len(files) > 1:
        raise InputError(
            f"Give one survey, the cores after --cores, and values as name=value. Found: {files}."
        )
    fieldwork.check_both_outputs(args, [*files, args.cores, args.model])
    if args.out and not is_report(args.out) and args.out.suffix.lower() != ".xlsx":
        raise InputError(
            "End the report's name in .html or .xlsx. For a PDF, print the .html. For CSV, give "
            "--output."
        )
    letter = letter_from(args)
    presentation = fieldwork.presentation_from(args, Presentation())
    presentation.check_against(args.code)
    source = files[0] if files else args.cores
    task = task_for(model.task, args.code)
    # Beside cores, values with no file are for the cores' rows, and no survey of one reading.
    has_survey = bool(files or not args.cores)
    if not args.inputs and not args.cores:
        raise InputError("Give a survey's sheet, --cores, or both.")
    if args.cores_sheet and not args.cores:
        raise InputError("--cores-sheet is for --cores. Give the workbook after --cores too.")
    sheet_files = [SheetFile(source, survey_form(task), args.sheet)] if has_survey else []
    if args.cores:
        sheet = args.cores_sheet or (None if has_survey else args.sheet)
        sheet_files.append(SheetFile(args.cores, core_form(task, True), sheet))
    small = True if _EVERY_REGION in args.small_region else args.small_region
    with fieldwork.reading_sheets(sheet_files, reading_options(args, constants)) as read:
        shots = read[0].sheet if has_survey else None
        drilled = read[-1].sheet if args.cores else None
        assessments = assess_sheets(model.file, shots, drilled, fieldwork.choices_from(args), small)

    if is_report(args.out):
        from pulsecrete.structures.report.document import Subject, render_report

        project = args.project or (Path(source).stem if source and source != "-" else "Survey")
        subject = Subject(project, letter, model_path(args.model).stem)
        with replacing(args.out) as draft, draft.open("w", encoding="utf-8") as stream:
            stream.writelines(render_report(assessments, subject, presentation))
    elif args.out:
        _write_workbook(assessments, presentation, args.out)
    _print(assessments, presentation, args, read[0].dialect)
    _say_results(assessments, presentation)
    unused = [f"--{name}" for name in _OF_THE_REPORT if getattr(args, name)]
    if unused and not is_report(args.out):
        say(f"Not used, as there is no --out REPORT.html: {', '.join(unused)}.")
    if args.out:
        say(f"Wrote {args.out}.")
    has_estimates = any(each.findings.estimates.scored.any() for each in assessments)
    return 0 if has_estimates or any(each.findings.conventional for each in assessments) else 1


def _write_workbook(
    assessments: Sequence[Assessment], presentation: Presentation, path: Path
) -> None:
    tables = Tables(assessments, presentation.speaking(REPORT), presentation)
    # With one shot a place, a sheet of shots would only repeat the survey's.
    has_repeats = any(len(a.findings.shots) > len(a.findings.places) for a in assessments)
    names = [name for name in NAMES if name != "shots" or has_repeats]
    blocks = {name.capitalize(): tables.blocks(name) for name in names}
    sheets = {name: _as_table(found) for name, found in blocks.items() if found}
    with replacing(path) as draft, draft.open("wb") as stream:
        write_sheets(stream, sheets, decimals=2)


def _print(
    assessments: Sequence[Assessment], presentation: Presentation, args: Namespace, dialect: Dialect
) -> None:
    voice = voice_in(presentation.unit)
    blocks = Tables(assessments, voice, presentation).blocks(args.table)
    is_for_reading = choose_form(args.format, args.output) == "table" and not args.output
    if is_for_reading and args.table == NAMES[0]:
        blocks = [{name: b[name] for name in b if name not in _IN_WORDS} for b in blocks]
    elif args.table == NAMES[0] and choose_form(args.format, args.output) == "json":
        for name in ("route", "verdict", *assessments[0].code_columns):  # withheld, and so null
            blocks[0][name] = np.array([getattr(a, name) for a in assessments], dtype=object)
    write_table(*_as_table(blocks), args.format, args.output, dialect=dialect)


def _as_table(blocks: list[Columns]) -> tuple[list[str], Blocks]:
    return list(blocks[0]) if blocks else [], [list(block.values()) for block in blocks]


def _say_results(assessments: Sequence[Assessment], presentation: Presentation) -> None:
    voice, scale = voice_in(presentation.unit), presentation.result_scale
    for answer in assessments:
        readings = f"{answer.transmission or REBOUND.name} readings"
        evidence = readings if answer.findings.region.kinds else "cores alone"
        say(f"{answer.region or UNNAMED_REGION}, {evidence}:")
        if answer.characteristic_mpa:
            strength = scale.headline(answer.characteristic_mpa)
            say(f"  {capital(answer.code.wording.headline)}: {strength} ({scale.specimen}).")
        if answer.fifth_percentile_mpa:
            point = scale.labelled(answer.fifth_percentile_mpa)
            say(f"  The model's 5% point is {point}. It is no result of the standard.")
        for note in answer.own_notes:
            say(f"  {voice.sentence(note)}")
        findings = answer.findings
        refused = np.flatnonzero(~findings.counts & ~findings.is_excluded)
        if len(refused):  # one reason often explains them all, as a wrong unit does
            found = findings.at(refused[0])
            say(f"  {found.place.label} is refused: {voice.joined(found.estimate.notes)}.")
        if answer.drill_at:
            say(f"  Drill at: {answer.drill_at}.")
