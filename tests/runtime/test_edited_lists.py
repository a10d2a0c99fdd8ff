"""A later release with a new ingredient and another layout, running today's model files."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import made_up
import pulsecrete
from benchmarks.design import PLANT, columns_of
from made_up import MIX
from pulsecrete.calibration.device_values import SiteValues
from pulsecrete.calibration.drift import coordinates_of
from pulsecrete.calibration.seal import HEADER_SIZE, marks

RAC = pulsecrete.load("rac")
EDITS = [
    (
        "core/tasks/ingredients.py",
        "ADDITIONS = (",
        'ADDITIONS = (amount("metakaolin", "metakaolin", (0, 300), "none"), ',
    ),
    ("core/tasks/ingredients.py", "USUAL_DENSITIES = {", 'USUAL_DENSITIES = {"metakaolin": 2500,'),
    ("core/tasks/rac.py", '"binder": np.log', '"mk": inputs["metakaolin"], "binder": np.log'),
    ("calibration/device_values.py", "MOST_ANCHORS = 256", "MOST_ANCHORS = 4"),
    ("calibration/device_values.py", "MOST_AXES = 128", "MOST_AXES = 2"),
]
# Makes each pickled call on the shipped model, and gives its result or the note that it raises.
RUN_CALLS = """
import pickle, sys, pulsecrete
def outcome(method, *arguments):
    try:
        return getattr(pulsecrete.load("rac"), method)(*arguments)
    except pulsecrete.InputError as error:
        return error.cause
def plain(found):
    return getattr(found, "device_values", found)
calls = pickle.load(sys.stdin.buffer)
pickle.dump({name: plain(outcome(*call)) for name, call in calls.items()}, sys.stdout.buffer)
"""
BATCHES = columns_of(PLANT / "batches.csv")
PRICES = {
    "material": ["cement", "water", "nca", "nfa"],
    "density_kg_m3": [3150, 1000, 2680, 2630],
    "price_per_t": [120, 1, 15, 15],
}
ROWS = MIX | {"metakaolin": [0, None, 30]}


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    package = shutil.copytree(Path(pulsecrete.__file__).parent, folder / "pulsecrete")
    for name, old, new in EDITS:
        source = (package / name).read_text(encoding="utf-8")
        assert source.count(old) == 1
        (package / name).write_text(source.replace(old, new), encoding="utf-8")
    free = {"material": "metakaolin", "density_kg_m3": 2500, "price_per_t": 0}
    materials = {name: [*cells, free[name]] for name, cells in PRICES.items()}
    calls = {
        "predict": ("predict", ROWS),
        "share": ("predict", MIX | {"metakaolin_percent_of_cement": 10}),
        "explain": ("explain", ROWS),
        "calibrate": ("calibrate", BATCHES, "cube"),
        "calibrate with it": ("calibrate", ROWS | {"measured_mpa": [40, 41, 45]}, "cube"),
        "design": ("design", materials, 20),
        "usual design": ("design", PRICES, 20),
    }
    done = subprocess.run(
        [sys.executable, "-c", RUN_CALLS],
        input=pickle.dumps(calls),
        stdout=subprocess.PIPE,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        check=True,
    )
    return pickle.loads(done.stdout)


def test_an_existing_model_keeps_its_site_values(later):
    assert np.array_equal(later["calibrate"], RAC.calibrate(BATCHES, "cube").device_values)


def test_only_a_row_with_the_new_ingredient_is_refused(later):
    found = later["predict"]
    assert found.strength_mpa[:2].tolist() == RAC.predict(MIX).strength_mpa.tolist() * 2
    assert found.status[2] == later["share"].status[0] == "refused"
    assert [(n.code, n.column, n.value) for n in found.notes[2]] == [
        ("never_varied", "metakaolin", 30)
    ]


def test_it_is_not_explained_or_calibrated_on(later):
    assert np.isnan(later["explain"].baseline_mpa).tolist() == [False, False, True]
    assert [note.code for note in later["calibrate with it"].reasons] == ["never_varied"]


def test_a_design_holds_none_of_it_even_for_free(later):
    design = later["design"]
    assert [n.materials for n in design.notes if n.code == "unseen_materials"] == [("metakaolin",)]
    most = [x.value for x in design.limits if x.quantity.name == "metakaolin" and x.is_most]
    assert most == [0]


def test_a_design_without_it_is_as_good(later):
    """One more material changes the seeded search's path, and so the last kilograms."""
    found, usual = later["usual design"].mixes[0], RAC.design(PRICES, 20).mixes[0]
    assert found.cost == pytest.approx(usual.cost, rel=1e-3)


@pytest.mark.parametrize("change", [{"anchors": 64}, {"axes": 8}, {"coordinates": ("binder",)}])
def test_another_layout_has_other_marks(change):
    released = RAC.metadata
    stated = replace(released, site_layout=released.layout)
    other = replace(released, site_layout=replace(released.layout, **change))
    assert marks(stated) == marks(released) != marks(other)
    assert SiteValues.size(other, other.layout.anchors) < SiteValues.size(released, 256)


def test_a_coordinate_that_this_release_lacks_is_refused():
    with pytest.raises(pulsecrete.ModelFileError):
        coordinates_of(["binder", "mk"], RAC.input_names, np.ones((1, len(RAC.input_names))))


def test_a_new_file_states_its_layout(stack_file):
    assert pulsecrete.load(stack_file).metadata.site_layout == RAC.metadata.layout


def test_a_new_file_keeps_the_layout_of_its_export(stack_run, tmp_path, monkeypatch):
    from pulsecrete_export import export

    with monkeypatch.context() as patch:
        patch.setattr("pulsecrete.calibration.device_values.MOST_ANCHORS", 4)
        export(stack_run, tmp_path / "small.onnx")
    model = pulsecrete.load(tmp_path / "small.onnx")
    mixes = {name: values[:20] for name, values in made_up.mixes().items() if name != "study"}
    values = model.calibrate(mixes, "cylinder").device_values
    assert len(values) == HEADER_SIZE + SiteValues.size(model.metadata, anchors=4)
