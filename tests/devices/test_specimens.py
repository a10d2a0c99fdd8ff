"""Lightweight concrete, whose segments depend on each other."""

import numpy as np
import pytest

import pulsecrete
from pulsecrete.commands.main import main
from pulsecrete.core.api import InputError
from pulsecrete_devices.station.corrections import withdraw_reading
from worded import codes_in

MAKING = {
    "fixed_density": 1700, "particle_density": 482, "laying_time_min": 15,
    "vibration_time_s": 0, "dry_density": 1430,
}  # fmt: skip


@pytest.fixture(scope="module")
def model(tmp_path_factory, training):
    folder = tmp_path_factory.mktemp("lwac")
    table, run, file = (str(folder / name) for name in ("lwac.csv", "run", "lwac.onnx"))
    main(["simulate", "lwac", "--out", table])
    main(["train", "linear", table, "--task", "lwac", "--out", run])
    main(["export", run, "--out", file])
    return file


@pytest.fixture
def segment(model, station, add):
    station.use_model(model)

    def store(name, velocity, **more):
        return add(name, velocity_m_s=velocity, **{"specimen": "S1"} | MAKING | more)

    return store


@pytest.fixture
def strengths(places):
    return lambda: [place["strength_mpa"] for place in places()]


def expected(model, **columns):
    return pytest.approx(pulsecrete.load(model).predict(MAKING | columns).strength_mpa.tolist())


def test_segments_wait_for_each_other_and_then_match_predict(segment, strengths, model):
    first = segment("top", 3350)
    assert first["status"] == "refused"
    assert "no_segregation_index" in codes_in(first["reason"])
    segment("middle", 3400)
    segment("foot", 3480)
    whole = expected(model, velocity_m_s=[3350, 3400, 3480], specimen="S1")
    assert strengths() == whole


def test_a_stated_index_is_kept(segment, strengths, model):
    segment("top", 3350, segregation_index=1.02)
    assert strengths() == expected(model, velocity_m_s=3350, segregation_index=1.02)
    segment("foot", 3450)
    assert strengths() == expected(
        model, velocity_m_s=[3350, 3450], segregation_index=[1.02, 3450 / 3400]
    )


def test_a_refused_segment_withholds_the_others_until_it_is_withdrawn(
    segment, station, strengths, model
):
    for name, velocity in (("top", 3350), ("foot", 3450), ("middle", 3.4)):
        segment(name, velocity)
    assert np.isnan(strengths()).all()
    withdraw_reading(station, 3, "km/s")
    assert strengths()[:2] == expected(model, velocity_m_s=[3350, 3450], specimen="S1")


def test_specimens_may_name_their_segments_alike(segment, strengths, model):
    velocities, specimens = [3350, 3450, 3500, 3420], ["S1", "S1", "S2", "S2"]
    for name, velocity, specimen in zip(["top", "foot"] * 2, velocities, specimens, strict=True):
        segment(name, velocity, specimen=specimen)
    assert strengths() == expected(model, velocity_m_s=velocities, specimen=specimens)


def test_a_model_that_would_remove_a_calibration_waits_for_agreement(model, station, add):
    core = {"measured_mpa": 35, "core_length_mm": 200, "core_diameter_mm": 100}
    station.add_core(add("A1", velocity_m_s=4200)["id"], core)
    with pytest.raises(InputError) as refusal:
        station.use_model(model)
    assert refusal.value.cause.code == "would_lose_calibration"
    assert station.model().task.name == "upv"
    station.use_model(model, may_uncalibrate=True)
    assert station.model().task.name == "lwac"
