"""The task of a user's own table."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Template
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.task import MixIdentity, Task

CUSTOM = "custom"
_NAMES_AN_AGE = r"(?i)(?<![a-z])(age|days?|weeks?|months?|maturity)(?![a-z])|\(d\)"


NO_INPUT = Template(
    "no_input",
    "",
    "the row gives none of the model's inputs",
    advice="give them, or remove the row",
)
TAKEN_AS_TYPICAL = Template(
    "taken_as_typical", "columns", "a typical value stands in for the empty {columns:names}"
)


def names_an_age(name: str) -> bool:
    return bool(re.search(_NAMES_AN_AGE, name))


def _check_gaps(names: tuple[str, ...], readings: Readings) -> None:
    """A line such as a signature has no input of its own, whatever holds for every row."""
    is_empty = np.isnan(readings.features(names))
    if not is_empty.any():
        return
    own = [name not in readings.constants for name in names]
    of_its_own = is_empty[:, own] if any(own) else is_empty
    unreadable = readings.problems()
    for row in np.flatnonzero(is_empty.any(axis=1)).tolist():
        if row in unreadable:
            continue
        if of_its_own[row].all():
            readings.faults[row].append(NO_INPUT())
        else:
            empty = tuple(names[index] for index in np.flatnonzero(is_empty[row]))
            readings.cautions[row].append(TAKEN_AS_TYPICAL(empty))


def custom_task(inputs: Sequence[Column]) -> Task:
    """Numbers and categories, with gaps allowed. Rows that differ only in age are one mix."""
    names = tuple(column.name for column in inputs)
    return Task(
        CUSTOM,
        "Strength from the columns of a user's own table",
        inputs=tuple(inputs),
        checks=(partial(_check_gaps, names),),
        mix=MixIdentity(tuple(name for name in names if not names_an_age(name))),
        needs_every_column=True,
    )


def own_column(name: str, codes: dict[str, int]) -> Column:
    """A stored model's input. A category that no training row had keeps its place, unnamed."""
    labels = {code: label for label, code in codes.items()}
    count = max(labels, default=-1) + 1
    return Column(name, categories=tuple((labels.get(code, ""),) for code in range(count)))
