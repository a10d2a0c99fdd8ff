"""Estimate strength, with bounds, for each row of a table or for one reading.

examples:
  pulsecrete predict upv velocity_m_s=4200 age_days=28
  pulsecrete predict upv survey.xlsx --site site.json --output scored.xlsx
  pulsecrete predict rac cement=350 water=175 nca=560 rca=520 nfa=720 age_days=28

For rac, amounts are in kg/m3, and water is effective water: without what the
aggregate absorbs. `pulsecrete models NAME` lists a model's inputs.
"""

from argparse import ArgumentParser, Namespace

from pulsecrete.commands.scoring import Scoring, add_scoring_arguments, add_site_option
from pulsecrete.estimates import Estimates
from pulsecrete.model import load
from pulsecrete.tables.writer import write_table


def add_arguments(parser: ArgumentParser) -> None:
    add_scoring_arguments(parser)
    add_site_option(parser)


def run(args: Namespace) -> int:
    scoring = Scoring(load(args.model), args)
    blocks = (
        [*block.cells, *estimates.to_dict().values()] for block, estimates in scoring.blocks()
    )
    header = scoring.header(list(Estimates.__struct_fields__))
    write_table(header, blocks, args.format, args.output, scoring.numeric)
    return scoring.finish()
