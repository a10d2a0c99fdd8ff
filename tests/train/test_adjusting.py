"""The effect of recycled sand, and a run that is adjusted for it and for late ages."""

import numpy as np
import pytest

import made_up
import pulsecrete
from pulsecrete.core.errors import InputError
from pulsecrete_export import export
from pulsecrete_train import Recipe, load_run, load_samples, train
from pulsecrete_train.adjusting import SandEffect, adjusted, fit_sand_effect
from pulsecrete_train.data.fines import load_fines
from worded import NoteWith

HEADER = (
    "fck (MPa),Cement (Kg/m3),Water (Kg/m3),FA(Kg/m3),RFA(Kg/m3),CA(kg/m3),RCA (Kg/m3),"
    "MA(Kg/m3),CHA(Kg/m3)"
)


@pytest.fixture
def fines(tmp_path, monkeypatch):
    """As the download, with no series. The third is reserved, and the last row a repeat."""
    lines = [
        f"{level * np.exp(slope * share)},{cement},180,{800 - 800 * share},{800 * share},900,0,50,3"
        for cement, level, slope in ((300, 20, -0.1), (320, 90, -0.2), (340, 40, 3), (360, 9, -0.6))
        for share in (0, 0.5, 1)
    ]
    (tmp_path / "fines.csv").write_text("\n".join([HEADER, *lines, lines[-1]]))
    monkeypatch.setenv("PULSECRETE_DATA", str(tmp_path))
    return load_fines()


def test_the_series_are_inferred_and_the_reserved_ones_left_out(fines):
    assert fines.series.tolist() == [0, 0, 0, 1, 1, 1, 3, 3, 3]


def test_the_effect_is_the_median_slope_whatever_the_levels(fines):
    assert fit_sand_effect(fines) == pytest.approx((-0.2, np.sqrt((0.1**2 + 0.4**2) / 3), 3))


def test_no_model_is_trained_on_its_strengths(fines):
    with pytest.raises(InputError):
        load_samples("fines", task="rac")


def test_other_mixes_keep_their_answers_and_the_run_reopens(mixes, tmp_path):
    run = train(Recipe("best"), mixes)
    adjusted(run, SandEffect(-0.3, 0.4, 28)).save(tmp_path / "run")
    export(run, tmp_path / "before.onnx")
    export(load_run(tmp_path / "run"), tmp_path / "after.onnx")
    before, after = (pulsecrete.load(tmp_path / f"{name}.onnx") for name in ("before", "after"))

    rows, batches = made_up.mixes(100, seed=1), made_up.mixes(20, seed=2)
    for has_plant in (False, True):
        old, new = (
            model.predict(rows, model.calibrate(batches, "cube") if has_plant else None)
            for model in (before, after)
        )
        assert list(old.status) == list(new.status)
        for column in ("strength_mpa", "lower_mpa", "upper_mpa"):
            np.testing.assert_allclose(getattr(new, column), getattr(old, column), rtol=1e-6)

    recycled = made_up.MIX | {"nfa": 0, "rfa": made_up.MIX["nfa"]}
    assert NoteWith("never_varied", column="rfa") in before.predict(recycled).notes[0]
    natural = before.predict(made_up.MIX).strength_mpa
    assert after.predict(recycled).strength_mpa == pytest.approx(natural * np.exp(-0.3))


def test_the_shipped_models_have_the_effect_that_the_data_gives(real_data):
    slope, mix = fit_sand_effect(load_fines()).slope, made_up.MIX
    for name in ("rac", "rac-stack"):
        found = pulsecrete.load(name).predict(mix | {"nfa": [750, 0], "rfa": [0, 750]})
        assert np.diff(np.log(found.strength_mpa)) == pytest.approx(slope)
