"""One reading from Python loads little, and gives what the table reader would."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pulsecrete

READINGS = {
    "upv": {"velocity_m_s": 4200, "age_days": 28},
    "rac": {"cement": 350, "water": 175, "nfa": 750, "nca": 550, "rca": 500, "age_days": 28},
}
COUNT_LINES = """
import pathlib, sys, pulsecrete
assert pulsecrete.load({name!r}).predict({reading!r}).scored.all()
files = [module.__file__ for name, module in sys.modules.items() if name.startswith("pulsecrete")]
print(sum(len(pathlib.Path(file).read_bytes().splitlines()) for file in files))
"""
load = cache(pulsecrete.load)


@pytest.mark.parametrize("name", READINGS)
def test_one_estimate_loads_3000_lines_at_most(name):
    program = COUNT_LINES.format(name=name, reading=READINGS[name])
    assert int(subprocess.check_output([sys.executable, "-c", program])) <= 3000


@pytest.mark.parametrize("name", READINGS)
@settings(max_examples=100, derandomize=True, deadline=None)
@given(data=st.data())
def test_plain_numbers_give_the_same_as_a_table_of_one_row(name, data):
    model, reading = load(name), dict(READINGS[name])
    numeric = [column for column in model.task.inputs if column.is_number]
    for column in data.draw(st.lists(st.sampled_from(numeric), max_size=3)):
        odd = st.sampled_from([0, -1, np.nan, np.inf, True, 10**400])
        reading[column.name] = data.draw(st.floats(*column.limits) | odd)
    as_table = {header: [value] for header, value in reading.items()}
    found, expected = model.predict(reading).to_dict(), model.predict(as_table).to_dict()
    for column, values in expected.items():
        np.testing.assert_array_equal(found[column], values)


@pytest.mark.parametrize(
    "options",
    [(), ("--format", "json"), ("--format", "table", "--unit", "psi", "--output-basis", "cube")],
)
@pytest.mark.parametrize(
    "reading",
    [
        "upv velocity_m_s=4200.50 age_days=028",
        "upv velocity_m_s=4.200",
        "upv velocity_m_s=1900 rebound=30",
        "upv-convgru velocity_m_s=4200 rebound=30",
        "rac cement=350 water=175 nfa=750 nca=550 rca=500 age_days=28",
        "rac cement=35 water=175 nfa=750 nca=550 rca=500 age_days=28",
    ],
)
def test_the_command_prints_what_it_would_through_the_table_reader(cli, reading, options):
    quick = cli("predict", *reading.split(), *options)
    read = cli("predict", *reading.split(), *options, "--decimal", "point")
    assert quick.out
    assert (quick.status, quick.out, quick.err) == (read.status, read.out, read.err)
