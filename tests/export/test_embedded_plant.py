"""A plant's calibration on a device, with the runtime as its judge."""

import numpy as np
import pytest

import made_up
import pulsecrete
from embedded import COMPILER, compiled, folder_of, predicted
from pulsecrete.core.modelfile.session import open_session

pytestmark = pytest.mark.skipif(not COMPILER, reason="needs a C compiler")

RAC = pulsecrete.load("rac")


@pytest.mark.parametrize("batches", [1, 30, 2000])
def test_a_device_gives_the_runtimes_cube_strengths_from_any_number_of_batches(batches, folder):
    site = RAC.calibrate(made_up.mixes(batches), "cube")
    mixes = made_up.mixes(200, seed=1)
    rows = np.column_stack([mixes.get(name, np.full(200, np.nan)) for name in RAC.input_names])
    expected = predicted(RAC, rows, site)
    session = open_session((folder_of("rac", folder) / "model.onnx").read_bytes(), "model.onnx")
    feed = {"features": rows.astype(np.float32), "site": site.device_values.astype(np.float32)}
    from_c = compiled("rac", folder).predict(rows, site.device_values)
    np.testing.assert_allclose(from_c, expected[:, :4], rtol=0, atol=1e-6)
    np.testing.assert_allclose(
        np.column_stack(session.run(None, feed)), expected, rtol=0, atol=0.005
    )
