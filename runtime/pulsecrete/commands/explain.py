"""Split each estimate into a baseline and each input's contribution, in MPa.

examples:
  pulsecrete explain upv velocity_m_s=4200 age_days=28
  pulsecrete explain rac mixes.csv --output explained.xlsx

The contributions are Shapley values, and with the baseline they add up to the estimate.
For rac, water is effective water: without what the aggregate absorbs.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from pulsecrete.commands.scoring import (
    add_scoring_arguments,
    finish_scoring,
    open_inputs,
    start_scoring,
)
from pulsecrete.sheets.reading.reader import Block


def add_arguments(parser: ArgumentParser) -> None:
    add_scoring_arguments(parser)


def run(args: Namespace) -> int:
    scoring = start_scoring(args, open_inputs(args))

    def blocks() -> Iterator[tuple[Block, list[Any]]]:
        for block, estimates in scoring.blocks():
            explained = scoring.model.explanation(block.readings, estimates)
            parts = [explained.baseline_mpa, *explained.contributions_mpa.values()]
            strengths = map(scoring.scale.value, [estimates.strength_mpa, *parts])
            yield block, [*strengths, estimates.status, estimates.reason]

    contributions = [f"{name}_contribution_mpa" for name in scoring.model.input_names]
    added = ["strength_mpa", "baseline_mpa", *contributions, "status", "reason"]
    scoring.write(added, blocks(), args.format, args.output)
    return finish_scoring(scoring)
