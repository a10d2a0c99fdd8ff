"""A plant's calibration on a device, with the runtime as its judge."""

import numpy as np
import pytest

import made_up
import pulsecrete
from embedded import COMPILER, compiled, folder_of, predicted, run_portable

pytestmark = pytest.mark.skipif(not COMPILER, reason="needs a C compiler")

RAC = pulsecrete.load("rac")


@pytest.mark.parametrize("batches", [1, 30, 2000])
def test_a_device_gives_the_runtimes_cube_strengths_from_any_number_of_batches(batches, folder):
    site = RAC.calibrate(made_up.mixes(batches), "cube")
    mixes = made_up.mixes(200, seed=1)
    rows = np.column_stack([mixes.get(name, np.full(200, np.nan)) for name in RAC.input_names])
    expected = predicted(RAC, rows, site)
    from_c = compiled("rac", folder).predict(rows, site.device_values)
    portable = run_portable(folder_of("rac", folder), rows, site.device_values)
    np.testing.assert_allclose(from_c, expected[:, :4], rtol=0, atol=0.005)
    np.testing.assert_allclose(portable, expected, rtol=0, atol=0.005)


def test_eight_batches_at_two_ages_take_under_a_thousand_values():
    batches = {name: np.repeat(values, 2) for name, values in made_up.mixes(8).items()}
    batches["age_days"] = np.tile([7, 28], 8)
    batches["measured_mpa"] = RAC.predict(batches).strength_mpa * np.linspace(0.9, 1.1, 16)
    plant = RAC.calibrate(batches, "cube")
    assert len(plant.values.anchors.weights) == 16
    assert len(plant.device_values) < 1000
