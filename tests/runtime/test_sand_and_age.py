"""Recycled sand and late ages, in the shipped models of mixes."""

import numpy as np
import pytest

import made_up
import pulsecrete
from embedded import COMPILER, compiled, predicted
from made_up import MIX
from worded import NoteWith

SHARES = np.linspace(0, 1, 21)
LATE_DAYS = [90, 91, 120, 180, 365, 1000, 3650]
MATERIALS = {
    "material": ["cement", "water", "nca", "nfa", "rfa"],
    "density_kg_m3": [3120, 1000, 2670, 2630, 2300],
    "price_per_t": [135, 2, 19, 17, 8],
}

pytestmark = pytest.mark.parametrize("name", ["rac", "rac-stack"])


def replaced(mix, shares, by_mass=1.0):
    return mix | {"nfa": mix["nfa"] * (1 - shares), "rfa": mix["nfa"] * shares * by_mass}


def some_mixes(count):
    table = made_up.mixes(count, seed=3)
    return [{key: table[key][row] for key in (*MIX, "fly_ash")} for row in range(count)]


def plant_of(model, mixes, factors):
    """A plant whose results are the model's estimates, times the factors."""
    measured = model.predict(mixes).strength_mpa * factors
    return model.calibrate(mixes | {"measured_mpa": measured}, "cylinder")


@pytest.mark.parametrize("by_mass", [1.0, 0.87])
def test_more_recycled_sand_never_gives_a_higher_estimate_or_lower_bound(name, by_mass):
    model = pulsecrete.load(name)
    for site in (None, model.calibrate(made_up.mixes(30), "cube")):
        for mix in some_mixes(20):
            found = model.predict(replaced(mix, SHARES, by_mass), site)
            assert found.scored[:5].all()
            assert (np.diff(found.strength_mpa[found.scored]) < 0).all()
            assert (np.diff(found.lower_mpa[found.scored]) < 0).all()


def test_a_plant_learns_its_sands_effect_but_never_reverses_it(name):
    model, shares = pulsecrete.load(name), np.tile([0, 0.5, 1], 4)
    usual = model.predict(replaced(MIX, SHARES)).strength_mpa
    harmful, helpful = (
        model.predict(
            replaced(MIX, SHARES), plant_of(model, replaced(MIX, shares), np.exp(slope * shares))
        )
        for slope in (-0.4, 0.8)
    )
    np.testing.assert_allclose(harmful.strength_mpa, usual * np.exp(-0.4 * SHARES), rtol=0.03)
    assert set(harmful.status) == {"calibrated"}
    assert (np.diff(helpful.strength_mpa) < 0).all()


def test_an_explanation_lays_the_loss_to_the_recycled_sand(name):
    model = pulsecrete.load(name)
    natural, recycled = (model.explain(replaced(MIX, share)) for share in (0, 0.6))
    assert natural.contributions_mpa["rfa"][0] == 0
    assert recycled.contributions_mpa["rfa"][0] < -3


def test_a_late_estimate_is_extrapolated_and_rises_more_with_fly_ash(name):
    model = pulsecrete.load(name)
    for mix in some_mixes(20):
        found = model.predict(mix | {"age_days": LATE_DAYS})
        assert set(found.status[1:]) == {"extrapolated"}
        assert (np.diff(found.strength_mpa) > 0).all()
    plain, blended = (
        model.predict(MIX | {"cement": 350 - ash, "fly_ash": ash, "age_days": [90, 180]})
        for ash in (0, 120)
    )
    assert NoteWith("outside_training", column="age_days", value=180) in blended.notes[1]
    gains = [found.strength_mpa[1] / found.strength_mpa[0] for found in (plain, blended)]
    assert 1.02 < gains[0] < gains[1] < 1.15


def test_a_plants_late_results_calibrate_the_late_gain(name):
    model, mixes = pulsecrete.load(name), MIX | {"age_days": np.tile([28, 90, 365], 10)}

    def gain(factor):
        plant = plant_of(model, mixes, np.tile([1, 1, factor], 10))
        found = model.predict(MIX | {"age_days": [90, 365]}, plant)
        assert list(found.cores) == [10, 10]
        return found.strength_mpa[1] / found.strength_mpa[0]

    assert gain(1.12) / gain(1) == pytest.approx(1.12, abs=0.04)
    assert 1 < gain(0.7) < gain(1)


def test_a_design_takes_a_share_of_recycled_sand_and_pays_for_it_in_cement(name):
    model = pulsecrete.load(name)
    natural, half = (
        model.design(MATERIALS, strength=16, limits={"recycled_sand_share": share}).mixes[0].inputs
        for share in (0, 0.5)
    )
    assert natural["rfa"] == 0
    assert half["rfa"] == pytest.approx(half["nfa"], abs=0.2)
    assert half["cement"] > natural["cement"]
    assert model.predict(half).lower_mpa[0] >= 16


@pytest.mark.skipif(not COMPILER, reason="needs a C compiler")
def test_the_c_agrees(name, folder):
    model = pulsecrete.load(name)
    mixes = replaced(MIX, SHARES) | {"age_days": np.resize([28, *LATE_DAYS], len(SHARES))}
    rows = np.column_stack([mixes.get(key, 0) + 0 * SHARES for key in model.input_names])
    site = plant_of(model, mixes, np.exp(-0.2 * SHARES))
    for plant, values in ((None, None), (site, site.device_values)):
        from_c = compiled(name, folder).predict(rows, values)
        np.testing.assert_allclose(from_c, predicted(model, rows, plant)[:, :4], atol=0.001)
