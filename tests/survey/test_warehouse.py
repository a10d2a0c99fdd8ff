"""The example with mixed evidence, reworked by hand from the formulas of EN 13791."""

import re
from math import sqrt
from pathlib import Path
from statistics import linear_regression, mean, stdev

import pytest
from pytest import approx

WAREHOUSE = Path(__file__).parents[2] / "examples" / "warehouse"
SHEETS = (WAREHOUSE / "survey.csv", "--cores", WAREHOUSE / "cores.csv")
MARGIN = 4  # M, as no strength is under 20 MPa


def fired_upward(numbers):
    return [number + (0.08 * number - 7.1) for number in numbers]


def mezzanine_by_hand():
    """The site line on rebound. All of its cores are 1:1."""
    places = fired_upward([42, 44, 41, 45, 39, 43, 46, 42, 37, 40, 44, 47, 38, 41, 43, 48])
    cored = fired_upward([37, 39, 41, 42, 43, 45, 46, 48])
    cores = [0.82 * crushed for crushed in (28.4, 33.9, 31.2, 37.5, 34.6, 41.8, 38.3, 44.0)]
    unplaced = 0.82 * 32.7
    n, m = len(cores), len(places)

    b, a = linear_regression(cored, cores)
    residuals = [core - (a + b * number) for core, number in zip(cores, cored, strict=True)]
    on_line = [a + b * number for number in places]
    sc = max(sqrt(sum(residual**2 for residual in residuals) / (n - 2)), 2.0)
    se = stdev(on_line)
    s = sqrt(sc**2 + se**2)
    neff = s**4 / (sc**4 / (n - 2) + se**4 / (m - 1))
    assert round(neff + 1) == 22
    k = 1.76 + (1.73 - 1.76) * (1 / 20 - 1 / 22) / (1 / 20 - 1 / 30)
    fm, lowest = mean(on_line), min(*cores, unplaced, *on_line)
    return min(fm - k * max(s, 0.08 * fm), lowest + MARGIN)


def columns_by_hand():
    """Eight cores alone, one of which is 1:1."""
    cores = [29.6, 33.8, 26.1, 31.4, 0.82 * 35.2, 36.0, 27.7, 32.5]
    s = max(stdev(cores), 0.08 * mean(cores))
    return min(mean(cores) - 2.00 * s, min(cores) + MARGIN)


@pytest.fixture
def report(cli, tmp_path):
    cli("assess", "upv", *SHEETS, "--out", tmp_path / "report.html")
    return (tmp_path / "report.html").read_text(encoding="utf-8")


def parts_of(report, region):
    """A region's own pages, and its list of readings."""
    return [part for part in report.split('<table class="part"') if f"Region: {region}" in part]


def test_each_strength_and_verdict_is_that_of_the_hand_calculation(cli):
    mezzanine, columns, dock = cli("assess", "upv", *SHEETS).rows

    assert float(mezzanine["characteristic_mpa"]) == approx(mezzanine_by_hand(), abs=0.005)
    assert mezzanine_by_hand() >= 0.85 * 25
    assert (mezzanine["route"], mezzanine["verdict"]) == ("site line", "meets")

    assert float(columns["characteristic_mpa"]) == approx(columns_by_hand(), abs=0.005)
    assert columns_by_hand() < 0.85 * 30
    assert (columns["route"], columns["verdict"]) == ("cores alone", "fails")

    assert (dock["characteristic_mpa"], dock["verdict"]) == ("", "")


def test_a_core_with_no_place_is_no_cored_place_of_the_survey(report):
    counts = re.findall(r'"soft">\s*(\d+) places(?:, (\w+) cored)?\.', report)
    assert counts == [("16", "8"), ("12", ""), ("4", "none")]


def test_the_change_between_the_visits(report):
    before, after = (mean(350e3 / time for time in pair) for pair in [(82.8, 82.9), (85.9, 86.2)])
    cells = (f"{before:.0f}", f"{after:.0f}", f"{100 * (after / before - 1):+.1f}")
    assert "".join(f"<td>{cell}</td>" for cell in cells) in parts_of(report, "Columns")[0]


def test_only_the_region_with_no_cores_is_cautioned_and_marked_for_drilling(report):
    pages = [parts_of(report, region)[0] for region in ("Mezzanine", "Columns", "Loading dock")]
    assert ["<b>Carbonation" in page for page in pages] == [False, False, True]
    assert ['class="suggested"' in page for page in pages] == [False, False, True]


def test_a_region_with_no_pulse_has_no_columns_for_one(report):
    assert "m/s" not in "".join(parts_of(report, "Mezzanine"))


def test_the_printed_line_has_enough_digits_to_give_the_printed_mean(report):
    a, b = map(float, re.search(r"a = (\S+) and b = (\d\.\d+)", report).groups())
    rebound, fm = map(float, re.search(r"a \+ b × (\S+) = (\S+) MPa", report).groups())
    assert a + b * rebound == approx(fm, abs=0.006)
