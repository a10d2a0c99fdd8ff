"""Each number of EN 13791's method, at and beside its edge. None is read from the source."""

import math
import re

import numpy as np
import pytest
from pytest import approx

from pulsecrete.core.notes import Voice
from pulsecrete.core.specimens import Specimen
from pulsecrete.structures.codes.en13791 import notes
from pulsecrete.structures.codes.en13791.rules import Route, from_cores, from_line, k_factor
from pulsecrete.structures.codes.line import Line, fit_line
from pulsecrete.structures.codes.practice import Evidence, Points
from pulsecrete.structures.codes.registry import code_named

CODE = code_named("en13791")
KM_S = [3.8, 3.9, 4.0, 4.1, 4.2, 4.3, 4.4, 4.5]
STRENGTHS = [28, 33, 30, 35, 31, 37, 34, 40]
CLASSES = """C8/10 C12/15 C16/20 C20/25 C25/30 C30/37 C35/45 C40/50 C45/55 C50/60 C55/67 C60/75
C70/85 C80/95 C90/105 C100/115"""
LIGHTWEIGHT_CLASSES = """LC8/9 LC12/13 LC16/18 LC20/22 LC25/28 LC30/33 LC35/38 LC40/44 LC45/50
LC50/55 LC55/60 LC60/66 LC70/77 LC80/88"""


def points(km_s):
    return Points([f"P{row}" for row in range(len(km_s))], np.array(km_s, dtype=float))


def evidence(strengths=STRENGTHS, km_s=KM_S, survey=None, diameter=100, ratio=2, **changes):
    """The first core has the diameter and the ratio, and the others are 200 x 100 mm."""
    strengths, pairs = np.array(strengths, dtype=float), points(km_s)
    first = Specimen("P0", strengths[0], diameter and ratio * diameter, diameter)
    return Evidence(
        specimens=[first, *(Specimen("P", strength, 200, 100) for strength in strengths[1:])],
        basis=None,
        rule="en",
        is_lightweight=False,
        max_aggregate_mm=None,
        cored=points(strengths).names,
        strengths=strengths,
        lowest_mpa=strengths.min(),
        pairs=pairs,
        line=fit_line(pairs.readings, strengths[: len(km_s)]),
        is_small_region=False,
        survey=None if survey is None else points(survey),
        has_other_places=False,
    )._replace(**changes)


def outcome(route, *arguments, **changes):
    return CODE.routes(evidence(*arguments, **changes))[route]


def small(strengths=(30, 31, 32), km_s=(4, 4, 4), **changes):
    return outcome(Route.SMALL_REGION, strengths, km_s, is_small_region=True, **changes)


def line_of(slope):
    return Line(0, slope, 8, 2, 4, 1)


def numbers(note):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", note.finding(Voice()))]


@pytest.mark.parametrize(
    ("count", "k"),
    [(8, 2.00), (10, 1.92), (12, 1.87), (16, 1.81), (20, 1.76), (30, 1.73), (10**9, 1.64)],
)
def test_k_is_tabled(count, k):
    assert k_factor(count) == approx(k, abs=1e-6)


@pytest.mark.parametrize(
    ("count", "k"),
    [(9, 1.9556), (11, 1.8927), (15, 1.822), (18, 1.7822), (24, 1.745), (60, 1.685)],
)
def test_k_is_interpolated_in_the_reciprocal_of_the_count(count, k):
    assert k_factor(count) == approx(k, abs=1e-4)


@pytest.mark.parametrize(("count", "t"), [(3, 2.9200), (5, 2.1318), (7, 1.9432)])
def test_k_below_the_table_is_from_students_t(count, t):
    assert k_factor(count) == approx(t * math.sqrt(1 + 1 / count), abs=1e-4)


@pytest.mark.parametrize(
    ("lowest", "margin"),
    [(45, 4), (20, 4), (19.99, 3), (16, 3), (15.99, 2), (12, 2), (11.99, 1), (0.5, 1)],
)
def test_the_margin_over_the_lowest_core(lowest, margin):
    assert from_cores(np.full(8, 80.0), lowest).strength_mpa == approx(lowest + margin)


@pytest.mark.parametrize(("sd", "counted"), [(0, 4), (3.99, 4), (4.01, 4.01)])
def test_scatter_counts_as_8_percent_of_the_mean_at_least(sd, counted):
    strengths = 50 + sd * math.sqrt(7 / 8) * np.array([1, -1] * 4)
    assert from_cores(strengths).strength_mpa == approx(50 - 2 * counted)


@pytest.mark.parametrize(("table", "is_light"), [(CLASSES, False), (LIGHTWEIGHT_CLASSES, True)])
def test_each_class_of_en_206_begins_at_its_cylinder_strength(table, is_light):
    below = None
    for name in table.split():
        edge = int(re.search(r"\d+", name)[0])
        found = [CODE.strength_class(edge + step, is_light) for step in (-1e-6, -4e-7, 0, 0.01)]
        assert found == [below, name, name, name]
        below = name
    assert CODE.strength_class(200, is_light) == below


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"diameter": 50}, []),
        ({"diameter": 49.9}, [notes.TOO_NARROW(49.9)]),
        ({"diameter": 96.1, "max_aggregate_mm": 32}, []),
        ({"diameter": 96, "max_aggregate_mm": 32}, []),
        (
            {"diameter": 95.9, "max_aggregate_mm": 32},
            [notes.TOO_NARROW_FOR_AGGREGATE(95.9, 32, 96)],
        ),
        ({"rule": "astm"}, [notes.OTHER_FACTORS("ASTM C42")]),
        ({"ratio": 1.1}, []),
        ({"is_lightweight": True, "ratio": 1.95}, []),
        ({"is_lightweight": True, "ratio": 1.1}, [notes.SQUAT_LIGHTWEIGHT()]),
        ({"is_lightweight": True, "diameter": None, "basis": "cylinder"}, []),
        ({"is_lightweight": True, "diameter": None, "basis": "cube"}, [notes.SQUAT_LIGHTWEIGHT()]),
    ],
)
def test_cores_that_the_method_does_not_take(changes, expected):
    assert CODE.obstacles(evidence(**changes)) == expected


@pytest.mark.parametrize("route", [Route.LINE, Route.CORES])
@pytest.mark.parametrize(("diameter", "needed"), [(None, 8), (75, 8), (74.9, 12), (50, 12)])
def test_the_fewest_cores_by_diameter(route, diameter, needed):
    short, enough, more = (
        outcome(route, np.linspace(30, 36, n), np.linspace(4, 4.4, n), diameter=diameter)
        for n in (needed - 1, needed, needed + 1)
    )
    assert short[:2] == (None, [notes.TooFewCores(needed - 1, needed, needed == 12)])
    assert not short.needs_slower_cores
    assert enough.characteristic and more.characteristic
    assert (notes.ASSUMED_WIDE() in enough.notes) == (diameter is None)


@pytest.mark.parametrize(
    ("km_s", "is_given"),
    [(2.999, False), (3, True), (4, True), (5.25, True), (5.251, False)],
)
def test_the_line_reaches_4_mpa_past_either_end(km_s, is_given):
    cored = np.arange(3.25, 5.1, 0.25)
    found = outcome(Route.LINE, km_s=cored, survey=[4, km_s], line=line_of(16))
    assert bool(found.characteristic) == is_given
    assert found.notes == ([] if is_given else [notes.LINE_EXTRAPOLATED(("P1",))])


@pytest.mark.parametrize(
    ("line", "reach"),
    [(line_of(15), 266.6667), (line_of(0.5), 8000)]
    + [(line, math.inf) for line in (line_of(0), line_of(-0.5), None)],
)
def test_only_a_rising_line_gives_a_strength_and_a_reach(line, reach):
    assert CODE.reach(evidence(line=line)) == approx(reach)
    assert (
        outcome(Route.LINE, line=line).notes == [notes.LINE_DOES_NOT_RISE("velocity")]
    ) == math.isinf(reach)


@pytest.mark.parametrize("survey", [[], [4.2]])
def test_the_line_needs_two_places(survey):
    assert outcome(Route.LINE, survey=survey)[:2] == (None, [notes.TOO_FEW_PLACES()])


@pytest.mark.parametrize(("slowest", "core", "lowest"), [(1.7, 25, 17), (4, 13, 13)])
def test_the_lowest_is_a_core_or_an_estimate(slowest, core, lowest):
    found = from_line(line_of(10), np.array([slowest, 4, 4.2]), np.array([core, 40]))
    assert found.lowest_mpa == approx(lowest)


@pytest.mark.parametrize(
    ("route", "steps"),
    [
        (Route.CORES, [[8, 33.5, 3.89], [8, 3.89, 8, 2, 28, 4], [33.5, 2, 3.89, 28, 4, 25.72]]),
        (
            Route.LINE,
            [
                [8, 18.869, 12.619, 2, 2, 2.55],
                [8, 4.15, 0.2449, 4.15, 33.5, 0.2449, 3.09],
                [4.01, 2, 1, 12.84],
                [8, 4.01, 1, 14, 1.836, 28, 4],
                [33.5, 1.836, 4.01, 28, 4, 26.14],
            ],
        ),
    ],
)
def test_the_numbers_in_the_working(route, steps):
    assert [numbers(step) for step in outcome(route).working] == steps


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        (notes.TOO_NARROW(45), [45, 13791, 50]),
        (notes.TOO_NARROW_FOR_AGGREGATE(75, 32, 96), [75, 32, 13791, 96]),
        (notes.TooFewCores(9, 12, True), [9, 13791, 12, 75]),
        (notes.TooFewCores(7, 8, False), [7, 13791, 8]),
        (notes.LINE_EXTRAPOLATED(("A",)), [4]),
        (notes.ASSUMED_WIDE(), [75]),
        (notes.GRUBBS_OUTLIER("A"), [1]),
        (notes.TOO_FEW_FOR_SMALL_REGION(2), [3, 2]),
        (notes.RANGE_TOO_WIDE(0.2), [20, 15]),
        (notes.STATED_SMALL(), [30]),
        (notes.TOO_NARROW_FOR_SMALL_REGION(50), [75, 50]),
    ],
)
def test_the_limits_that_notes_quote(note, expected):
    assert numbers(note) == expected


def test_the_tables_that_a_report_quotes():
    factors = [2, 8, 1.92, 10, 1.87, 12, 1.81, 16, 1.76, 20, 1.73, 30, 1.64, 1]
    below_the_table, margins = [8, 0.95, 1, 1, 1], [4, 20, 3, 16, 2, 12, 1]
    assert numbers(CODE.wording.method) == [*factors, *below_the_table, *margins]


@pytest.mark.parametrize(("count", "limit"), [(4, 1.496), (8, 2.274), (10, 2.482)])
@pytest.mark.parametrize(("step", "flagged"), [(-0.001, []), (0.001, ["P0"])])
def test_grubbs_flags_a_core_at_the_1_percent_level(count, limit, step, flagged):
    others = np.linspace(29.9, 30.1, count - 1)
    g = limit + step
    squares = ((others - 30) ** 2).sum() / (count - 1)
    distance = g * math.sqrt(squares / ((1 - 1 / count) ** 2 - g**2 / count))
    found = CODE.remarks(evidence([30 - distance, *others], km_s=[4]))
    assert [note.core for note in found] == flagged


@pytest.mark.parametrize(
    ("strengths", "flagged"),
    [([29, 27, 10, *[30] * 12], ["P2", "P1"]), ([30, 30, 10], []), ([30] * 8, [])],
    ids=["two passes at most", "three cores are too few", "no scatter"],
)
def test_the_passes_of_grubbs(strengths, flagged):
    assert [note.core for note in CODE.remarks(evidence(strengths, km_s=[4]))] == flagged


@pytest.mark.parametrize("strengths", [(37, 40, 43), (18.5, 20, 21.5), (38, 39, 39, 44)])
def test_a_small_region_takes_the_mean_of_cores_within_15_percent(strengths):
    found = small(strengths, [4] * len(strengths), diameter=75)
    result, mean = found.characteristic, sum(strengths) / len(strengths)
    assert (result.strength_mpa, result.k, result.margin_mpa) == (mean, 0, 0)
    assert result.sd_mpa == approx(np.std(strengths, ddof=1))
    assert found.notes == [notes.STATED_SMALL()]
    assert numbers(found.working[0]) == [len(strengths), 15, 15, mean]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"strengths": (36.99, 40, 43.01)}, notes.RANGE_TOO_WIDE),
        ({"strengths": (30.525, 33, 35.475)}, notes.STATED_SMALL),
        ({"lowest_mpa": 27}, notes.RANGE_TOO_WIDE),
        ({"diameter": 74.9}, notes.TOO_NARROW_FOR_SMALL_REGION),
        ({"has_other_places": True}, notes.LOWEST_UNKNOWN),
        ({"strengths": (30, 31), "km_s": (4, 4)}, notes.TOO_FEW_FOR_SMALL_REGION),
        ({"survey": []}, notes.TOO_FEW_FOR_SMALL_REGION),
        ({"km_s": (4.08, 4.1, 4.1), "survey": [4.1, 4.1, 4]}, notes.STATED_SMALL),
        ({"km_s": (4.081, 4.1, 4.1), "survey": [4.1, 4.1, 4]}, notes.LOWEST_NOT_CORED),
        ({"km_s": (3.9, 3.9, 4.08), "survey": [3.9, 3.9, 4, 5]}, notes.STATED_SMALL),
        ({"km_s": (3.9, 3.9, 4.081), "survey": [3.9, 3.9, 4, 5]}, notes.TOO_FEW_FOR_SMALL_REGION),
    ],
)
def test_the_conditions_of_a_small_region(changes, reason):
    found = small(**changes)
    assert [note.code for note in found.notes] == [reason.code]
    assert bool(found.characteristic) == (reason is notes.STATED_SMALL)


@pytest.mark.parametrize("is_small", [False, True])
def test_the_order_of_the_routes(is_small):
    found = list(CODE.routes(evidence(is_small_region=is_small)))
    assert found == ["site line", "cores alone", "small region"][: 2 + is_small]


def test_cores_from_places_over_2_percent_faster_give_no_strength_alone():
    assert outcome(Route.CORES, km_s=[4.08] * 8, survey=[4] * 8).characteristic
    routes = CODE.routes(evidence(km_s=[4.081] * 8, survey=[4] * 8, is_small_region=True))
    assert [found.characteristic for found in routes.values()] == [None, None]
    assert routes[Route.CORES].needs_slower_cores
    assert [note.excess_m_s for note in routes[Route.CORES].notes] == approx([81])


def test_fast_cores_remain_a_check_on_the_line():
    found = outcome(Route.CORES, survey=[3.9, 4.0])
    assert found.characteristic
    assert [note.excess_m_s for note in found.notes] == approx([200])


@pytest.mark.parametrize(
    ("cored", "survey", "expected"),
    [
        ([4, 4.156], [4, 4.1, 4.2], [110.309, 100]),
        ([4, 4.155], [4, 4.1, 4.2], []),
        ([4, 4.156], [4.1, 4.1], []),
        ([4], [4, 4.1, 4.2], []),
    ],
)
def test_cores_that_scatter_a_tenth_more_than_the_survey(cored, survey, expected):
    found = outcome(Route.CORES, km_s=cored, survey=survey).notes
    scatters = [sd for note in found for sd in (note.cores_sd_m_s, note.survey_sd_m_s)]
    assert scatters == approx(expected, abs=0.001)


@pytest.mark.filterwarnings("error")
def test_one_pair_has_no_scatter_to_compare():
    assert outcome(Route.CORES, km_s=[4], survey=[4, 4.1]).notes == []
