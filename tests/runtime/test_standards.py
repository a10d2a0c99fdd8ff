"""Worked examples of the field rules."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pulsecrete import InputError
from pulsecrete.core.notes import Voice
from pulsecrete.core.specimens import (
    CUBE_AS_CORE,
    EN,
    INTERPOLATED_FACTOR,
    NoFactor,
    Specimen,
    convert,
    shape_factor,
)
from pulsecrete.standards.elasticity import dynamic_modulus_gpa, shear_velocity_ratio
from pulsecrete.structures.codes.en13791 import rules as en13791
from pulsecrete.structures.codes.grades import GRADE_TABLES
from pulsecrete.structures.codes.line import fit_line, fit_sonreb
from pulsecrete.structures.codes.student import grubbs_limit, grubbs_outliers, t_quantile
from worded import NoteWith, says

WITH_OUTLIER = np.array([15, 28, 29, 30, 30, 31, 31, 32, 32, 33.0])


@pytest.mark.parametrize(
    ("strengths", "expected"),
    [
        ([28, 30, 31, 33, 34, 35, 37, 40], 25.72),
        ([30, 30, 31, 31, 31, 32, 32, 33], 26.25),
        (WITH_OUTLIER, 17.0),
    ],
    ids=["scatter governs", "the 8% floor governs", "the lowest core governs"],
)
def test_characteristic_strength_from_cores(strengths, expected):
    found = en13791.from_cores(np.array(strengths, dtype=float))
    assert found.strength_mpa == pytest.approx(expected, abs=0.005)


def test_characteristic_strength_from_the_site_line():
    km_s, strengths = np.linspace(3.8, 4.5, 8), np.array([28, 33, 30, 35, 31, 37, 34, 40.0])
    line = fit_line(km_s, strengths)
    found = en13791.from_line(line, km_s, strengths)
    assert (line.intercept, line.slope, line.residual_sd, found.sd_mpa, found.k) == pytest.approx(
        (-18.869, 12.619, 2.553, 4.009, 1.836), abs=0.0005
    )
    at_4 = (line.strength(4.0), line.lower_bound(4.0))
    assert (found.effective_count, found.strength_mpa, *at_4) == pytest.approx(
        (12.84, 26.14, 31.61, 26.22), abs=0.005
    )


def test_grubbs():
    limits = (grubbs_limit(8, 0.01), grubbs_limit(10, 0.01))
    assert limits == pytest.approx((2.274, 2.482), abs=0.0005)
    assert grubbs_outliers(WITH_OUTLIER, 0.01, 2) == [0]
    assert grubbs_outliers(WITH_OUTLIER[1:], 0.01, 2) == []


@given(st.floats(0.6, 0.99999), st.integers(1, 400))
def test_students_t_agrees_with_scipy(probability, freedom):
    assert t_quantile(probability, freedom) == pytest.approx(
        stats.t.ppf(probability, freedom), 1e-6
    )


@pytest.mark.parametrize(
    ("table", "from_velocity"),
    [
        ("is516", {4400.01: "excellent", 3750: "good", 3000: "doubtful", 0: "poor"}),
        ("is516-to-m25", {4500.01: "excellent", 3500: "good", 0: "doubtful"}),
        ("is516-above-m25", {4500.01: "excellent", 3750: "good", 0: "doubtful"}),
        ("is13311", {4500.01: "excellent", 3500: "good", 3000: "medium", 0: "doubtful"}),
    ],
)
def test_each_grade_begins_at_its_velocity(table, from_velocity):
    grade, names = GRADE_TABLES[table].grade, list(from_velocity.values())
    assert [grade(edge) for edge in from_velocity] == names
    assert [grade(edge + 1) for edge in from_velocity] == names
    assert [grade(edge - 0.01) for edge in from_velocity] == [*names[1:], ""]


@pytest.mark.parametrize(("sd", "counted"), [(0, 2), (1.99, 2), (2.01, 2.01)])
def test_the_scatter_about_the_line_is_2_mpa_at_least(sd, counted):
    km_s = np.array([3.9, 4.0, 4.1])
    line = fit_line(km_s, 10 * km_s + sd * np.array([1, -2, 1]) / np.sqrt(6))
    assert (line.slope, line.residual_sd) == pytest.approx((10, counted))


@pytest.mark.parametrize("km_s", [[3.9, 4.1], [4, 4, 4], [4, 4, 4 + 1e-9]])
def test_a_line_takes_three_pairs_and_two_velocities(km_s):
    assert fit_line(np.array(km_s), np.arange(30, 30 + len(km_s))) is None


def converted(ratio, rule, strength=30):
    """A core's factor, or None if the rule has none."""
    try:
        return convert([Specimen("A", strength, 100 * ratio, 100)], None, rule, None).factors[0]
    except InputError as refusal:
        assert refusal.cause.ratio == pytest.approx(ratio)
        return None


@pytest.mark.parametrize(
    ("rule", "factors"),
    [
        ("en", {0.899: None, 0.9: 0.82, 1: 0.82, 1.1: 0.82, 1.101: None}),
        ("en", {1.949: None, 1.95: 1, 2: 1, 2.05: 1, 2.051: None}),
        ("astm", {0.999: None, 1: 0.87, 1.25: 0.93, 1.5: 0.96, 1.75: 0.98}),
        ("astm", {1.125: 0.9, 1.375: 0.945, 1.625: 0.97, 1.751: 1}),
        ("astm", {1.95: 1, 2.1: 1, 2.101: None}),
    ],
)
def test_the_ranges_of_the_core_factors(rule, factors):
    assert {ratio: converted(ratio, rule) for ratio in factors} == pytest.approx(factors)


@pytest.mark.parametrize(
    ("strength", "factor"), [(13.99, None), (14, 0.96), (41, 0.96), (41.01, None)]
)
def test_the_strengths_that_astm_converts(strength, factor):
    assert converted(1.5, "astm", strength) == factor


@pytest.mark.parametrize(
    ("length", "basis", "rule", "shape", "expected"),
    [
        (100, None, "en", None, ()),
        (150, None, "astm", None, ()),
        (140, None, "astm", None, (INTERPOLATED_FACTOR(),)),
        (None, "cube", "en", None, ()),
        (None, "cube", "en", "cylinder", (CUBE_AS_CORE(),)),
        (200, None, "en", "cube", (CUBE_AS_CORE(),)),
    ],
)
def test_an_unconfirmed_factor_is_noted(length, basis, rule, shape, expected):
    assert convert([Specimen("A", 30, length, 100)], basis, rule, shape).notes == expected


def test_a_cylinder_is_082_of_a_cube():
    assert shape_factor("150 mm cube", "cylinder") == 0.82
    assert shape_factor("cylinder", "cube") == pytest.approx(1 / 0.82)
    assert convert([Specimen("A", 30)], "cylinder", "en", None).strengths == [30]


@pytest.mark.parametrize(("basis", "shape"), [("prism", "cube"), ("cube", "prism")])
def test_no_other_shape_is_converted(basis, shape):
    with pytest.raises(InputError):
        shape_factor(basis, shape)


@pytest.mark.parametrize(("basis", "rule"), [("prism", "en"), ("cube", "bs")])
def test_an_unknown_basis_or_rule_is_refused(basis, rule):
    with pytest.raises(InputError):
        convert([Specimen("A", 30)], basis, rule, None)


def test_sonreb_takes_four_cores_and_has_three_degrees_of_freedom_fewer():
    km_s, rebound = np.array([3.8, 3.8, 4.4, 4.4] * 2), np.array([30, 40] * 4)
    strengths = km_s * rebound * np.exp(0.1 * np.array([1, -1, -1, 1] * 2))
    assert fit_sonreb(km_s[:3], rebound[:3], strengths[:3]) is None
    assert fit_sonreb(km_s[:4], rebound[:4], strengths[:4]).log_sd == pytest.approx(0.2)
    assert fit_sonreb(km_s, rebound, strengths).log_sd == pytest.approx(np.sqrt(0.08 / 5))


def test_elasticity():
    assert dynamic_modulus_gpa(4000, 2400, 0.2) == pytest.approx(34.56)
    assert dynamic_modulus_gpa(4000, 2400) == pytest.approx(34.56)
    assert shear_velocity_ratio() == pytest.approx(0.6124, abs=0.00005)


def test_sonreb_recovers_its_formula_and_needs_independent_readings():
    km_s, rebound = np.array([3.8, 4.0, 4.2, 4.4, 4.1]), np.array([30, 38, 33, 41, 45.0])
    fitted = fit_sonreb(km_s, rebound, 0.02 * km_s**2.2 * rebound**1.1)
    assert (fitted.a, fitted.b, fitted.c) == pytest.approx((0.02, 2.2, 1.1))
    assert fit_sonreb(km_s, 9 * km_s, 7 * km_s) is None


@pytest.mark.parametrize(
    ("length", "basis", "rule", "shape", "factor"),
    [
        (195, None, "en", "cylinder", 1),
        (110, None, "en", "cylinder", 0.82),
        (100, "cube", "en", "cylinder", 0.82),
        (None, "cube", "en", "cylinder", 0.82),
        (None, "cube", "en", "cube", 1),
        (None, "cube", "en", None, 1),
        (200, None, "en", "cube", 1 / 0.82),
        *(
            (n, None, "astm", "cylinder", f)
            for n, f in {175: 0.98, 150: 0.96, 125: 0.93, 100: 0.87}.items()
        ),
    ],
)
def test_core_factors(length, basis, rule, shape, factor):
    converted = convert([Specimen("A", 30, length, 100)], basis, rule, shape)
    assert converted.strengths == pytest.approx([30 * factor])


@pytest.mark.parametrize(
    ("core", "basis", "rule", "expected"),
    [
        (Specimen("A", 30), None, "en", NoteWith("no_shape")),
        (Specimen("A", 30, 100), "cylinder", "en", NoteWith("no_shape")),
        (Specimen("A", 30, 150, 100), None, "en", NoteWith("no_factor", ratio=1.5)),
        (Specimen("A", 30, 90, 100), None, "astm", NoteWith("no_factor", ratio=0.9)),
        (Specimen("A", 60, 150, 100), None, "astm", "14 to 41 MPa"),
        (Specimen("A", 30), "cube", "astm", "no factor for cubes"),
    ],
)
def test_a_core_outside_the_rule_is_refused(core, basis, rule, expected):
    with pytest.raises(InputError) as caught:
        convert([core], basis, rule, "cylinder")
    assert says(str(caught.value), expected)


@pytest.mark.parametrize(
    ("others", "offered"),
    [([], ("astm",)), ([Specimen("B", 60, 100, 100)], ()), ([Specimen("B", 30, 95, 100)], ())],
)
def test_another_rule_is_offered_only_if_it_converts_every_core(others, offered):
    with pytest.raises(InputError) as refusal:
        convert([Specimen("A", 30, 150, 100), *others], None, "en", "cylinder")
    assert refusal.value.cause.other_rules == offered


@pytest.mark.parametrize(
    ("probability", "freedom", "t"),
    [(0.95, 1, 6.314), (0.95, 5, 2.015), (0.99, 1, 31.821), (0.99, 7, 2.998), (0.5, 4, 0)],
)
def test_students_t_agrees_with_the_printed_tables(probability, freedom, t):
    assert t_quantile(probability, freedom) == pytest.approx(t, abs=0.0005)


def test_every_tabled_factor_together_needs_no_note():
    lengths = (100, 125, 150, 175, 200)
    assert convert([Specimen("A", 30, n, 100) for n in lengths], None, "astm", None).notes == ()


def test_a_refusal_names_the_first_core_and_the_rules_that_were_tried():
    with pytest.raises(InputError) as refusal:
        convert([Specimen("A", 30, 150, 100), Specimen("B", 30, 160, 100)], None, "en", None)
    assert refusal.value.cause == NoFactor("A", 1.5, 30, f"EN 13791 converts {EN.scope}", ("astm",))
    quoted = re.findall(r"\d+\.\d+", refusal.value.cause.finding(Voice()))
    assert quoted[-4:] == ["0.90", "1.10", "1.95", "2.05"]


def test_sonreb_refuses_readings_that_hardly_vary_apart():
    km_s, apart = np.array([3.8, 4.0, 4.2, 4.4, 4.1]), np.array([1, -1, 0, 1, -1])
    assert fit_sonreb(km_s, 9 * km_s * (1 + 1e-11 * apart), 7 * km_s) is None
    rebound = 35.0 + 5 * apart
    assert fit_sonreb(km_s, rebound, np.exp(-99.5) * km_s**72)
    assert fit_sonreb(km_s, rebound, np.exp(-100.5) * km_s**72) is None
