"""The indirect tests, as EN 13791 calls those that are calibrated against cores."""

from collections.abc import Collection
from typing import Any, NamedTuple

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Column
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND


class IndirectTest(NamedTuple):
    """A test whose higher values mean stronger concrete."""

    name: str
    column: Column
    line_scale: float  # how many of the column's units make one of the site line's
    margin: float | None  # by which a calibration reaches past its cores; None is as for any input
    symbol: str
    line_unit: str
    repeatability: float  # the share by which readings of the same concrete differ

    def values(self, readings: Readings) -> Floats:
        return readings.column(self.column.name)

    def on_line_scale(self, values: Any) -> Any:
        return values / self.line_scale


PULSE_TEST = IndirectTest(
    "velocity", VELOCITY, 1000, margin=300, symbol="V", line_unit="km/s", repeatability=0.02
)
REBOUND_TEST = IndirectTest(
    "rebound", REBOUND, 1, margin=None, symbol="R", line_unit="", repeatability=0.04
)
INDIRECT_TESTS = (PULSE_TEST, REBOUND_TEST)  # the first is preferred for the site line


def main_test_of(columns: Collection[str]) -> IndirectTest | None:
    """The first test that is among these columns."""
    return next((test for test in INDIRECT_TESTS if test.column.name in columns), None)
