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

from argparse import ArgumentParser, Namespace

from pulsecrete.commands import scoring


def add_arguments(parser: ArgumentParser) -> None:
    scoring.add_scoring_arguments(parser)
    scoring.add_site_option(parser)


def run(args: Namespace) -> int:
    table = scoring.start_scoring(args)
    table.write_estimates(args.format, args.output)
    return scoring.finish_scoring(table)
