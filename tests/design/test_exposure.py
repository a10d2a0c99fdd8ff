"""Exposure classes, the equivalent ratio, and limits that outlast rounding."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.design import PLANT
from pulsecrete.plants.design.exposure import exposure_of
from pulsecrete.plants.design.quantities import vector

MATERIALS = PLANT / "materials.csv"
RATIO = "equivalent_water_cement_ratio"


def equivalent_ratio(mix):
    cement = mix["cement"]
    counted = 0.4 * min(mix["fly_ash"], 0.33 * cement) + 0.6 * min(mix["slag"], cement)
    return mix["water"] / (cement + counted)


def test_the_worked_example():
    mix = vector({"water": 170, "cement": 300, "fly_ash": 120})
    ratios = [limit.quantity.of(mix) for limit in exposure_of("XC4").limits(None)]
    assert max(ratios[:-1]) == pytest.approx(170 / 339.6)


def test_the_strictest_limits_hold_by_command_and_in_python(design, rac):
    result = design(
        "--strength", "20", "--minimise", "co2", "--exposure", "xf1, XC4", "--format", "json"
    )
    assert {"target_raised", "for_exposure"} <= set(result.codes)
    for row in result.json:
        assert equivalent_ratio(row) <= 0.5
        assert row["cement"] >= 300
        assert row["lower_mpa"] >= 30
    found = rac.design(MATERIALS, 20, minimise="co2", exposure=["XC4", "XF1"])
    assert result.json == [mix.to_dict() for mix in found.mixes]


def test_a_countrys_table_replaces_the_limits_and_the_k_values(rac, tmp_path):
    table = tmp_path / "ours.toml"
    table.write_text("format_version = 1\n[additions]\n[classes]\nB2 = { most_ratio = 0.6 }\n")
    best = rac.design(MATERIALS, 15, minimise="co2", exposure="B2", exposure_table=table).best
    assert 0.59 < best.inputs["water"] / best.inputs["cement"] <= 0.6


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--exposure", "XC5"], "unknown_exposure"),
        (["--exposure", "XF4"], "too_little_air"),
        (["--exposure-table", MATERIALS], "bad_exposure_table"),
        ([f"{RATIO}=0.5"], "only_a_most"),
        (["cement=..280", "--exposure", "XC4"], "limits_conflict"),
    ],
)
def test_what_cannot_be_kept_is_refused(design, arguments, code):
    assert code in design("--strength", "30", "--minimise", "co2", *arguments).codes


@settings(max_examples=6)
@given(ratio=st.floats(0.45, 0.65), cement=st.floats(200, 330), fixed=st.booleans())
@example(ratio=0.47, cement=301.234, fixed=True)
def test_rounding_breaks_no_limit(rac, ratio, cement, fixed):
    limits = {RATIO: (None, ratio), "cement": (cement, None)}
    if fixed:
        limits["water_cement_ratio"] = ratio
    found = rac.design(MATERIALS, 10, minimise="co2", limits=limits)
    mixes = [mix.inputs for mix in (*found.mixes, *found.trade_off, *found.trial_batches)]
    assert max(map(equivalent_ratio, mixes)) <= ratio + 1e-6
    assert min(mix["cement"] for mix in mixes) >= cement
    if fixed:
        ratios = np.array([mix["water"] / mix["cement"] for mix in mixes])
        assert ((ratios > ratio - 1e-3) & (ratios <= ratio + 1e-6)).all()
