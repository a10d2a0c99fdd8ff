"""Pick the rows of a survey at which cores would teach the most.

examples:
  pulsecrete suggest upv survey.csv --cores 3
  pulsecrete suggest upv survey.csv --cores 2 --site site.json

Each region and kind of transmission gets that many, as each needs its own calibration.
"""

from argparse import ArgumentParser, Namespace

from pulsecrete.commands.scoring import (
    add_scoring_arguments,
    add_site_option,
    finish_scoring,
    start_scoring,
)
from pulsecrete.estimates import Estimates
from pulsecrete.tables.writer import write_table


def add_arguments(parser: ArgumentParser) -> None:
    add_scoring_arguments(parser)
    parser.add_argument("--cores", type=int, default=3, metavar="N", help="default: 3")
    add_site_option(parser)


def run(args: Namespace) -> int:
    from pulsecrete.calibration.suggesting import suggest_rows

    scoring = start_scoring(args, by_region=True)
    ((block, estimates),) = scoring.blocks(None)
    rows = suggest_rows(scoring.model.file, block.readings, estimates, args.cores, scoring.site)
    columns = [[cells[row] for row in rows] for cells in block.cells]
    chosen = [*columns, *(values[rows] for values in estimates.to_dict().values())]
    header = scoring.header(list(Estimates.__struct_fields__))
    write_table(header, [chosen], args.format, args.output, scoring.numeric)
    return finish_scoring(scoring)
