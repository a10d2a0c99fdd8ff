"""The edges at which a core's stated sizes are taken, or stop the assessment."""

import pytest

import pulsecrete
from pulsecrete.sheets.results import (
    CUBE_CONTRADICTED,
    RATIO_CONTRADICTED,
    RATIO_WITHOUT_DIAMETER,
    UNUSABLE_CORE,
)
from surveys import columns, cores, shots

UPV = pulsecrete.load("upv")


def refusal(*changes, basis=None):
    """Why three 1:1 cores stop the assessment, once the last of them are changed."""
    rows = cores([30, 31, 32], core_length_mm=100)
    for row, change in zip(rows[-len(changes) :], changes, strict=True):
        row |= change
    try:
        (answer,) = UPV.assess(columns(shots()), columns(rows), basis)
    except pulsecrete.InputError as error:
        return error.cause
    return getattr(answer.why[0], "cause", None)


@pytest.mark.parametrize(("stated", "is_taken"), [(0.8985, False), (0.8995, True), (1.1, True)])
def test_a_stated_ratio_may_be_a_tenth_from_the_sizes(stated, is_taken):
    found = refusal(*[{"core_length_ratio": stated}] * 2)
    assert found == (None if is_taken else RATIO_CONTRADICTED("P2 (row 2)", stated, 1))


def test_a_ratio_stands_for_the_length_but_not_the_diameter():
    by_ratio = {"core_length_ratio": 2, "core_length_mm": None}
    assert refusal(by_ratio) is None
    assert refusal(*[by_ratio | {"core_diameter_mm": None}] * 2) == RATIO_WITHOUT_DIAMETER(
        "P2 (row 2)"
    )


@pytest.mark.parametrize(
    ("length", "is_taken"), [(89.9, False), (90, True), (110, True), (110.1, False)]
)
def test_a_cube_has_a_ratio_of_090_to_110(length, is_taken):
    last = {"core_length_mm": 100 if is_taken else 200}
    found = refusal({"core_length_mm": length}, last, basis="cube")
    assert found == (None if is_taken else CUBE_CONTRADICTED("row 2", round(length / 100, 3)))


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("core_diameter_mm", 20, 350), ("core_length_mm", 20, 700), ("core_length_ratio", 0.3, 5)],
)
def test_the_sizes_that_a_sheet_may_hold(name, low, high):
    found = [refusal({name: size}) for size in (low - 0.001, low, high, high + 0.001)]
    assert [UNUSABLE_CORE.matches(cause) for cause in found] == [True, False, False, True]
