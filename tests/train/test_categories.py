"""A user's categories are the same only if they differ in nothing but case and spacing."""

import re

import numpy as np
import pytest

import pulsecrete
from made_up import write_csv
from pulsecrete.core.tasks.pulse import TRANSMISSION
from pulsecrete.sheets.reading.categories import parse_codes
from pulsecrete_export import export
from pulsecrete_export.embedding.source import c_source
from pulsecrete_train import Recipe, load_run, load_samples, train
from pulsecrete_train.data.own_columns import as_input

KINDS = ["OPC+FA", "OPC-FA", "<5", ">5", "A+", "A", "1.5 mm", "15 mm"]
GAINS = dict(zip(KINDS, range(0, 40, 5), strict=True))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("kinds"), np.random.default_rng(0)
    kinds, cement = KINDS * 10, random.integers(280, 450, 80)
    load = cement / 10 + [GAINS[kind] for kind in kinds] + random.normal(0, 0.1, 80)
    table = {"cement": cement, "kind": ["opc + fa", *kinds[1:]], "load": load}
    samples = load_samples(write_csv(folder / "t.csv", table), target="load")
    train(Recipe("linear"), samples, folds=2).save(folder / "run")
    export(load_run(folder / "run"), folder / "m.onnx")
    return pulsecrete.load(folder / "m.onnx")


def test_each_category_has_its_own_strength(model):
    found = model.predict({"cement": 350, "kind": [*KINDS, " opc - FA"]}).strength_mpa
    assert found == pytest.approx([35 + gain for gain in (*GAINS.values(), 5)], abs=1.5)


def test_a_category_with_another_sign_is_refused(model):
    assert set(model.predict({"cement": 350, "kind": ["OPC/FA", "A-", "5"]}).status) == {"refused"}


def test_the_c_header_tells_them_apart(model):
    defined = dict(re.findall(r"#define M_CODE_KIND_(\w+) (\d+)", c_source(model, "m").header))
    names = ["OPC_PLUS_FA", "OPC_MINUS_FA", "LT_5", "GT_5", "A_PLUS", "A", "1_5_MM", "15_MM"]
    codes = model.metadata.inputs[1].categories
    assert [int(defined[name]) for name in names] == [codes[kind] for kind in KINDS]


def test_our_own_words_take_any_punctuation():
    codes, _ = parse_codes(["semi-direct", "Semi direct", "semi_direct", "S.D."], TRANSMISSION)
    assert codes.tolist() == [1, 1, 1, 1]


def test_numbers_with_a_unit_in_each_cell_are_not_called_texts():
    speeds = [f"{4000 + 10 * row} m/s" for row in range(30)]
    assert as_input("speed", speeds, False) == (
        "numbers with a unit after them: put it in the header"
    )
    assert as_input("source", [f"pit {row}" for row in range(30)], False) == (
        "too many different texts"
    )
