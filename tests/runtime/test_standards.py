"""Worked examples of the field rules."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pulsecrete import InputError
from pulsecrete.standards.conversion import Specimen, convert
from pulsecrete.standards.elasticity import dynamic_modulus_gpa, shear_velocity_ratio
from pulsecrete.standards.en13791 import rules as en13791
from pulsecrete.standards.grades import DEFAULT_GRADES, GRADE_TABLES
from pulsecrete.standards.line import fit_line
from pulsecrete.standards.outliers import grubbs_limit, grubbs_outliers
from pulsecrete.standards.sonreb import fit_sonreb
from pulsecrete.standards.student import t_quantile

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
    ("table", "grades"),
    [
        (DEFAULT_GRADES, ["excellent", "excellent", "good", "doubtful", "doubtful", "poor"]),
        ("is516-to-m25", ["excellent", "good", "good", "good", "doubtful", "doubtful"]),
        ("is516-above-m25", ["excellent", "good", "good", "doubtful", "doubtful", "doubtful"]),
        ("is13311", ["excellent", "good", "good", "good", "medium", "doubtful"]),
    ],
)
def test_grades(table, grades):
    velocities = (4501, 4500, 3750, 3500, 3000, 2999)
    assert list(map(GRADE_TABLES[table].grade, velocities)) == grades


@pytest.mark.parametrize(
    ("strength", "is_lightweight", "name"),
    [(29.99, False, "C25/30"), (30, False, "C30/37"), (31, True, "LC30/33"), (7.9, False, None)],
)
def test_the_class_that_a_strength_supports(strength, is_lightweight, name):
    assert en13791.En13791().strength_class(strength, is_lightweight) == name


def test_elasticity():
    assert dynamic_modulus_gpa(4000, 2400, 0.2) == pytest.approx(34.56)
    assert shear_velocity_ratio(0.2) == pytest.approx(0.61, abs=0.005)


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
    ("core", "basis", "rule", "words"),
    [
        (Specimen("A", 30), None, "en", "state the basis"),
        (Specimen("A", 30, 100), "cylinder", "en", "give both"),
        (Specimen("A", 30, 150, 100), None, "en", "ratio of 1.50"),
        (Specimen("A", 30, 90, 100), None, "astm", "ratio of 0.90"),
        (Specimen("A", 60, 150, 100), None, "astm", "14 to 41 MPa"),
        (Specimen("A", 30), "cube", "astm", "never combined"),
    ],
)
def test_a_core_outside_the_rule_is_refused(core, basis, rule, words):
    with pytest.raises(InputError, match=words):
        convert([core], basis, rule, "cylinder")


@pytest.mark.parametrize(
    ("others", "offered"),
    [([], ("astm",)), ([Specimen("B", 60, 100, 100)], ()), ([Specimen("B", 30, 95, 100)], ())],
)
def test_another_rule_is_offered_only_if_it_converts_every_core(others, offered):
    with pytest.raises(InputError) as refusal:
        convert([Specimen("A", 30, 150, 100), *others], None, "en", "cylinder")
    assert refusal.value.cause.other_rules == offered
