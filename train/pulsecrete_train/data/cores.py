"""Bring a training table's cores, of any length, to the table's basis."""

import numpy as np

from pulsecrete.core.api import CYLINDER, RULES, InputError, Note, Readings, cols, convert
from pulsecrete.sheets.api import Block, specimens_of
from pulsecrete_train.data.notes import CoresConverted, Listener


def convert_cores(
    block: Block, source: str, basis: str | None, rule: str, tell: Listener
) -> str | None:
    """Convert the strengths in place, and return the shape that they then have.

    `basis` is the shape that is stated for the table, if any. A row that the rule does not convert
    gets a fault.
    """
    readings = block.readings
    lengths, ratios = readings.column(cols.CORE_LENGTH.name), readings.column(cols.CORE_RATIO.name)
    is_core = ~np.isnan(lengths) | ~np.isnan(ratios)
    if not is_core.any():
        return basis
    for column in cols.SIZE_COLUMNS:
        readings.refuse_outside_limits(column)

    shape = basis or CYLINDER
    unusable = readings.problems()
    factors: list[float] = []
    cautions: set[Note] = set()
    # One row at a time, as the conversion stops at the first core that it has no factor for.
    for row, line in enumerate(block.lines):
        if row in unusable:
            continue
        try:
            specimens = specimens_of(Readings.from_rows([readings.row(row)]), [f"line {line}"])
            converted = convert(specimens, basis, rule, shape)
        except InputError as error:
            if not isinstance(error.cause, Note):  # the rule does not suit the table at all
                raise
            readings.faults[row].append(error.cause)
            continue
        readings.numbers[cols.MEASURED.name][row] = converted.strengths[0]
        if is_core[row]:
            factors.append(float(converted.factors[0]))
            cautions.update(converted.notes)

    if factors:
        span = (min(factors), max(factors))
        tell(
            CoresConverted(source, len(factors), shape, RULES[rule].standard, span, tuple(cautions))
        )
    return shape
