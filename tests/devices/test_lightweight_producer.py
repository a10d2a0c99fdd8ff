"""A producer's own specimens, which have a density and a velocity and no more."""

import numpy as np
import pytest

import pulsecrete
from pulsecrete.commands.main import main


@pytest.fixture(scope="module", params=["best", "cl-convgru"])
def model(request, tmp_path_factory, training):
    random = np.random.default_rng(0)
    density = random.uniform(1400, 1900, 60)
    velocity = 2200 + density + random.normal(0, 120, 60)
    strength = np.exp((velocity - 3800) / 1500) * density / 55 * random.lognormal(0, 0.06, 60)
    rows = np.column_stack([np.arange(60), density, np.full(60, 300), 3e5 / velocity, strength])
    folder = tmp_path_factory.mktemp("producer")
    table, run, file = (str(folder / name) for name in ("specimens.csv", "run", "lwac.onnx"))
    header = "specimen,dry_density,path_mm,time_us,measured_mpa"
    np.savetxt(table, rows, "%.2f", ",", header=header, comments="")
    brief = [] if request.param == "best" else ["--set", "epochs=5"]
    main(
        [
            "train",
            request.param,
            table,
            "--task",
            "lwac",
            "--basis",
            "cylinder",
            "--out",
            run,
            *brief,
        ]
    )
    main(["export", run, "--out", file])
    return file


def test_its_model_serves_assess_the_station_and_embed(model, station, add, tmp_path):
    loaded = pulsecrete.load(model)
    assert [entry.name for entry in loaded.metadata.inputs] == ["dry_density", "velocity_m_s"]
    expected = loaded.predict({"dry_density": 1650, "velocity_m_s": 3750}).strength_mpa[0]
    assert expected > 0

    survey = {"location": ["A", "B"], "dry_density": 1650, "path_mm": 300, "time_us": [80, 78]}
    assert [region.locations for region in loaded.assess(survey)] == [2]

    station.use_model(model)
    place = add("A", dry_density=1650, path_mm=300, time_us=80)
    assert place["strength_mpa"] == pytest.approx(expected)
    assert add("B", path_mm=300, time_us=80)["status"] == "refused"

    assert main(["embed", model, "--out", str(tmp_path / "firmware")]) == 0
