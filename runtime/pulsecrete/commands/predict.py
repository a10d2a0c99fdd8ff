"""Estimate strength, with bounds, for each row of a table or for one reading.

examples:
  pulsecrete predict upv velocity_m_s=4200 age_days=28
  pulsecrete predict upv survey.xlsx --site site.json --output scored.xlsx
  pulsecrete predict rac cement=350 water=175 nca=560 rca=520 nfa=720 age_days=28
  pulsecrete predict rac new.csv age_days=28 --column "7 day=early_mpa" --site plant.json

For rac, amounts are in kg/m3, and water is effective water: without what the
aggregate absorbs. With a plant's --site, early_mpa is a batch's own result at 7 days,
or at early_age_days. `pulsecrete models NAME` lists a model's inputs.
"""

import re
from argparse import ArgumentParser, Namespace

from pulsecrete.commands import scoring
from pulsecrete.commands.options import has_reading_options, parse_pairs
from pulsecrete.commands.voice import voice_in
from pulsecrete.core.readings import Readings
from pulsecrete.sheets.writing.writer import goes_to_a_program, header_with, write_table
from pulsecrete.tally import Tally


def add_arguments(parser: ArgumentParser) -> None:
    scoring.add_scoring_arguments(parser)
    scoring.add_site_option(parser)


def run(args: Namespace) -> int:
    inputs = scoring.open_inputs(args)
    cells = parse_pairs(inputs.constants)
    is_one_reading = not (inputs.source or inputs.sites or args.output or has_reading_options(args))
    if is_one_reading and all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", cell) for cell in cells.values()):
        numbers = {name: float(cell) for name, cell in cells.items()}
        if reading := inputs.model.plain_reading(numbers):
            return scoring.finish_scoring(_print_estimate(args, inputs, cells, reading))
    table = scoring.start_scoring(args, inputs)
    table.write_estimates(args.format, args.output)
    return scoring.finish_scoring(table)


def _print_estimate(
    args: Namespace, inputs: scoring.Inputs, cells: dict[str, str], reading: Readings
) -> Tally:
    """Of a reading that needs no table reader, whose import would be a sixth of the time."""
    tally = Tally(inputs.model, cells, voice_in(args.unit), (), inputs.scale)
    tally.is_for_a_program = goes_to_a_program(args.format, None)
    added = inputs.scale.record(tally.estimate(reading, [0]).to_dict())
    row = [*([cell] for cell in cells.values()), *added.values()]
    header = header_with(list(cells), added)
    write_table(header, [row], args.format, None, range(len(cells)), inputs.scale.decimals)
    return tally
