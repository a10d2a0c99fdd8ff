"""Pick places of a survey at which to drill.

examples:
  pulsecrete suggest upv survey.csv --cores 3
  pulsecrete suggest upv survey.csv --cores 2 --site site.json

Each region and kind of transmission gets that many, as each needs its own calibration.
A place is shown by its first shot's row, with the estimate from all its shots.
On structures, these cores have calibrated no better than cores at random places.
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from pulsecrete.commands.options import reading_options, say
from pulsecrete.commands.scoring import add_scoring_arguments, add_site_option, open_inputs
from pulsecrete.commands.voice import voice_in
from pulsecrete.core.errors import CheckFailedError
from pulsecrete.core.estimates import COLUMNS
from pulsecrete.sheets.writing.writer import header_with, to_columns, write_table
from pulsecrete.tally import basis_sentence


def add_arguments(parser: ArgumentParser) -> None:
    add_scoring_arguments(parser)
    parser.add_argument("--cores", type=int, default=3, metavar="N", help="default: 3")
    add_site_option(parser)


def run(args: Namespace) -> int:
    from pulsecrete.sheets.sheet_files import SheetFile, read_files
    from pulsecrete.structures.assessment.drilling import suggest_rows
    from pulsecrete.structures.survey.columns import survey_form

    model, source, constants, sites, scale = open_inputs(args)
    options = reading_options(args, constants)
    voice = voice_in(args.unit)
    (read,) = read_files(
        [SheetFile(source, survey_form(model.task)._replace(is_strict=False), options.sheet)],
        options,
    )
    for sentence in read.account(voice):
        say(sentence)
    found = suggest_rows(model.file, read.sheet, args.cores, sites)
    if not found:
        if problems := read.sheet.readings.problems():
            first = min(problems)
            say(f"Refused {read.sheet.row_names[first]}: {voice.joined(problems[first])}.")
        raise CheckFailedError("No place is both sound and undrilled. `predict` says why.")
    estimates = [scale.record(estimate.to_dict(voice)) for _, estimate in found]
    columns: list[Any] = [[cells[row] for row, _ in found] for cells in read.block.cells]
    columns += to_columns(estimates)
    header = header_with(read.table.header, scale.names(COLUMNS))
    numeric, dialect = read.layout.numeric_positions, read.dialect
    write_table(header, [columns], args.format, args.output, numeric, dialect=dialect)
    say(basis_sentence(model, sites, scale))
    return 0
