"""The task of a user's own table."""

import re

from pulsecrete.tasks.columns import Column
from pulsecrete.tasks.task import Mix, Task

CUSTOM = "custom"
_NAMES_AN_AGE = re.compile(r"(?i)(?<![a-z])(age|days?)(?![a-z])")


def custom_task(input_names: list[str]) -> Task:
    """Plain numbers, with gaps allowed. Rows that differ only in age are one mix."""
    return Task(
        CUSTOM,
        "Strength from the numeric columns of a user's own table",
        inputs=tuple(Column(name) for name in input_names),
        mix=Mix(tuple(name for name in input_names if not _NAMES_AN_AGE.search(name))),
        needs_every_column=True,
    )
