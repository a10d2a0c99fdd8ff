import pytest

import pulsecrete
from benchmarks.design import PLANT, columns_of


@pytest.fixture(scope="session")
def rac():
    return pulsecrete.load("rac")


@pytest.fixture(scope="session")
def plant(rac):
    return rac.calibrate(columns_of(PLANT / "batches.csv"), basis="cube")


@pytest.fixture
def design(cli):
    """The command, with the example's materials unless others are given."""

    def run(*arguments, model="rac", materials=PLANT / "materials.csv"):
        return cli("design", model, "--materials", materials, *arguments)

    return run
