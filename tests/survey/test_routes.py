"""Which route gives a region's strength, and the edges at which a survey withholds it."""

import numpy as np
import pytest
from pytest import approx

import pulsecrete
from pulsecrete.core.places import Place
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.structures.assessment.answer import assess_region
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.assessment.notes import (
    CORES_UNUSABLE,
    NO_CORES,
    NO_PERCENTILE,
    NOT_SETTLED,
    ROUTE_AS_CHECK,
    ROUTE_PASSED_OVER,
    RouteApplies,
)
from pulsecrete.structures.codes.en13791.rules import Route
from pulsecrete.structures.conventional import conventional_results
from pulsecrete.structures.notes import (
    AGE_SERIES,
    CORES_SHARE_PLACES,
    NO_LINE,
    NO_SON_REB,
    NO_SURVEY,
    SCATTER_TOO_WIDE,
    SON_REB_FALLS,
    Withheld,
)
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.cores import Core, Cores
from pulsecrete.structures.survey.defects import may_stand_out
from pulsecrete.structures.survey.obstacles import unrepresented, unsettled
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.regions import Region
from surveys import (
    FROM_CORES,
    FROM_LINE,
    SIZE,
    STRENGTHS,
    VELOCITIES,
    columns,
    cores,
    shots,
    without,
)

UPV = pulsecrete.load("upv")
FLAGS = ("too_slow", "has_refused_shot", "is_stray", "is_refused_by_model", "has_uncored_damage")


def core(row, velocity, strength=30, **more):
    return Core(f"P{row}", {"velocity_m_s": velocity}, strength, 200, 100, **more)


def region(cored, uncored=(), excluded=(), indirect=(), strengths=None, **flagged):
    """Places P0, P1 and so on, the cored ones first. Each option lists its places' numbers."""
    velocity = np.array([*cored, *uncored], dtype=float)
    rows = np.arange(len(velocity))
    return Region(
        "",
        list(map(core, rows, cored, strengths or [30] * len(cored))),
        PlaceList.of([Place("", "", f"P{row}", "repair" * (row in excluded)) for row in rows]),
        np.where(np.isin(rows, indirect), Transmission.INDIRECT, Transmission.DIRECT),
        velocity,
        rebound=np.full(len(rows), np.nan),
        has_refused_rebound=np.zeros(len(rows), dtype=bool),
        **{name: np.isin(rows, flagged.get(name, ())) for name in FLAGS},
    )


def results(surveyed):
    return conventional_results(UPV.task, Cores("", None, rows=tuple(surveyed.cores)), surveyed)


def without_survey(rows):
    return conventional_results(UPV.task, Cores("", None, rows=tuple(rows)), None)


def of_kind(found, *kinds):
    return [note for note in found if note.code in [kind.code for kind in kinds]]


@pytest.mark.parametrize(
    ("lab", "route", "strength", "passed_over", "checks"),
    [
        (cores(), "site line", FROM_LINE, [], [FROM_CORES]),
        (cores(STRENGTHS[::-1]), "cores alone", FROM_CORES, ["site line"], []),
        (cores([30, 31, 32]), "small region", 31, ["site line", "cores alone"], []),
        (cores([30, 31]), None, None, [], []),
    ],
)
def test_the_first_route_that_gives_a_strength_applies(lab, route, strength, passed_over, checks):
    (answer,) = UPV.assess(columns(shots()), columns(lab), small_regions=True)
    assert (answer.route, answer.characteristic_mpa) == approx((route, strength), abs=0.005)
    assert (answer.is_leading, answer.cores) == (True, len(lab))
    applying = [RouteApplies(Route(route), not passed_over)] if route else []
    assert of_kind(answer.why, RouteApplies) == applying
    assert bool(of_kind(answer.why, Withheld)) == (route is None)
    assert [note.route for note in of_kind(answer.why, ROUTE_PASSED_OVER)] == passed_over
    as_checks = [note.strength_mpa for note in of_kind(answer.checks, ROUTE_AS_CHECK)]
    assert as_checks == approx(checks, abs=0.005)


def test_the_strength_goes_with_the_readings_that_have_cores():
    others = [
        {"location": f"Q{row}", "velocity_m_s": 4000, "transmission": "indirect"}
        for row in range(9)
    ]
    direct, indirect = UPV.assess(columns(shots() + others), columns(cores()))
    assert (direct.is_leading, direct.route) == (True, "site line")
    assert (indirect.is_leading, indirect.characteristic_mpa) == (False, None)


@pytest.mark.parametrize(
    ("cored", "uncored", "is_defect"),
    [
        ([4000] * 4, [2999], True),
        ([4000] * 4, [3000], False),
        ([3500] * 4, [2799], True),
        ([3500] * 4, [2800], False),
        ([3500] * 6, [2700, 2981, 3250], True),
        ([3500] * 6, [2700, 2979, 3250], False),
        ([2500, *[4000] * 4], [2449], True),
        ([2500, *[4000] * 4], [2450], False),
        ([4000], [2900] * 5, True),
        ([], [4000, 4000, 4000, 2900], True),
        ([], [4000, 4000, 2900], False),
    ],
)
def test_a_defect_is_under_3000_and_four_fifths_and_apart(cored, uncored, is_defect):
    assert region(cored, uncored).possible_defect[len(cored) + np.argmin(uncored)] == is_defect


@pytest.mark.parametrize(
    ("uncored", "options", "expected"),
    [
        ([4000], {}, []),
        ([2900], {}, [notes.OPEN_DEFECTS(("P4",))]),
        ([2900], {"is_stray": [4]}, [notes.OPEN_DEFECTS(("P4 (no region)",))]),
        ([2900], {"excluded": [4]}, []),
        ([np.nan], {"too_slow": [4]}, [notes.OPEN_DEFECTS(("P4",))]),
        ([2900], {"too_slow": [4]}, [notes.OPEN_DEFECTS(("P4",))]),
        ([np.nan], {}, [notes.PLACES_WITH_REFUSED_SHOTS(("P4",))]),
        ([np.nan], {"has_refused_shot": [4]}, [notes.PLACES_WITH_REFUSED_SHOTS(("P4",))]),
        ([4000], {"has_refused_shot": [4]}, [notes.PLACES_WITH_REFUSED_SHOTS(("P4",))]),
        ([np.nan], {"excluded": [4]}, []),
        ([4000], {"excluded": [0, 1, 2, 3], "is_stray": [4]}, [notes.NO_PLACE_COUNTS()]),
    ],
)
def test_what_must_be_settled_first(uncored, options, expected):
    assert unsettled(region([4000] * 4, uncored, **options)) == expected


def test_poor_concrete_may_be_2_percent_slower_than_a_core():
    assert unrepresented(region([3000] * 4, [2940]), 1000)[0] == []
    assert unrepresented(region([3000] * 4, [2939, 2930]), 1000)[0] == [
        notes.SLOWER_THAN_CORES(("P5", "P4"), 2930, 3000)
    ]


def test_a_tail_with_no_gap_is_no_defect_and_still_an_obstacle():
    tail = [2850, 2700, 2550, 2400]
    assert unsettled(region([3000] * 4, tail)) == []
    assert unsettled(region([3000] * 4, [*tail, 2399])) == [
        notes.SLOWER_THAN_CORES(("P8",), 2399, 3000)
    ]


@pytest.mark.parametrize(
    ("reach", "options", "least"),
    [
        (250, {}, 3750),
        (np.inf, {}, 3600),
        (250, {"indirect": [2]}, 3250),
        (np.inf, {"indirect": [2]}, 3150),
    ],
)
def test_the_slowest_place_that_cores_speak_for(reach, options, least):
    assert unrepresented(region([4000, 4200], [least], **options), reach)[0] == []
    found, to_drill = unrepresented(region([4000, 4200], [least - 1], **options), reach)
    assert found == [notes.SLOWER_THAN_CORES(("P2",), least - 1, 4000)]
    assert to_drill.tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("velocity", "options", "expected", "is_drilled"),
    [
        (3500, {"is_stray": [1]}, [notes.SLOWER_THAN_CORES], False),
        (2900, {"excluded": [1]}, [], False),
        (2900, {}, [notes.SLOWER_THAN_CORES], True),
        (1900, {"too_slow": [1]}, [notes.SLOWER_THAN_CORES], False),
        (4000, {"is_refused_by_model": [1]}, [notes.REFUSED_BY_MODEL], False),
        (
            3500,
            {"is_refused_by_model": [1]},
            [notes.SLOWER_THAN_CORES, notes.REFUSED_BY_MODEL],
            False,
        ),
        (4000, {"has_uncored_damage": [1]}, [notes.DAMAGE_NOT_CORED], True),
        (
            3500,
            {"has_uncored_damage": [1]},
            [notes.SLOWER_THAN_CORES, notes.DAMAGE_NOT_CORED],
            True,
        ),
        (4000, {"has_uncored_damage": [1], "excluded": [1]}, [], False),
    ],
)
def test_places_that_cores_do_not_speak_for(velocity, options, expected, is_drilled):
    found, to_drill = unrepresented(region([4000], [velocity], **options), 250)
    assert [note.code for note in found] == [kind.code for kind in expected]
    assert to_drill.tolist() == [False, is_drilled]


@pytest.mark.parametrize(
    ("velocity", "is_shear"), [(2711, False), (2712, True), (3411, True), (3412, False)]
)
def test_a_shear_arrival_is_near_061_of_the_median(velocity, is_shear):
    surveyed = region([5000] * 4, [velocity])
    found = surveyed.defects.cautions(surveyed.too_slow).get(4, [])
    assert of_kind(found, notes.SHEAR_ARRIVAL) == [notes.SHEAR_ARRIVAL(velocity / 5000)] * is_shear
    far_slower = [notes.FAR_SLOWER(velocity / 5000)] * (velocity < 3000)
    assert of_kind(found, notes.FAR_SLOWER) == far_slower


def test_slower_places_withhold_every_route_and_the_three_slowest_are_drilled():
    found = results(region(VELOCITIES, [3400, 3300, 3450, 3350, 3700], strengths=STRENGTHS))
    assert (found.routes, found.to_drill) == ({}, [9, 11, 8])
    assert [note.code for note in found.obstacles] == ["slower_than_cores"]


def test_cores_from_fast_places_call_for_slower_ones():
    found = results(region([4200] * 8, [4000, 3900, 3950, 4050] * 3))
    assert found.characteristic(Route.CORES) is None
    assert (found.obstacles, found.to_drill) == ([], [9, 13, 17])


def test_too_few_cores_are_the_reason_before_slower_places():
    found = results(region([4200] * 3, [3500]))
    assert found.obstacles == []
    assert [note.route for note in of_kind(found.notes, Withheld)] == [None]


@pytest.mark.parametrize(("weak", "is_given"), [(11, False), (12, True)])
def test_no_strength_at_or_below_zero_is_given(weak, is_given):
    found = without_survey(map(core, range(8), [4000] * 8, [weak, 32] * 4))
    assert found.obstacles == [SCATTER_TOO_WIDE()] * (not is_given)
    assert found.remarks == [NO_LINE(), *[NO_SURVEY("characteristic strength")] * is_given]


def test_cores_at_one_place_count_once_but_the_weaker_is_the_lowest():
    rows = [*map(core, range(8), VELOCITIES, STRENGTHS), core(0, 3800, 10), core(0, 3800, 46)]
    found = without_survey(rows)
    result = found.characteristic(Route.CORES)
    assert (result.mean_mpa, result.strength_mpa, found.line.mean_reading) == approx(
        (33.5, 11, 4.15)
    )
    assert CORES_SHARE_PLACES(10, 8) in found.remarks


@pytest.mark.parametrize(
    ("count", "exponent", "expected"),
    [(3, 0.5, [NO_SON_REB(4)]), (4, 0.5, []), (4, -0.5, [SON_REB_FALLS()])],
)
def test_sonreb_says_when_it_is_unfit(count, exponent, expected):
    readings = [(3800, 30), (3800, 40), (4400, 30), (4400, 40)][:count]
    rows = [core(n, v, v / 200 * r**exponent, rebound=r) for n, (v, r) in enumerate(readings)]
    found = without_survey([*rows, core(9, 4000)])
    assert of_kind(found.remarks, NO_SON_REB, SON_REB_FALLS) == expected
    assert (found.sonreb is None) == bool(expected)


def test_a_survey_with_no_cores_gives_no_strength():
    (answer,) = UPV.assess(columns(shots()))
    assert (answer.cores, answer.route, answer.why) == (0, None, [NO_CORES()])


def test_a_withheld_5_percent_point_has_its_reason():
    refused = [{"location": "Q", "velocity_m_s": 1500}]
    (answer,) = UPV.assess(columns(shots() + refused), columns(cores()))
    assert (answer.characteristic_mpa, answer.fifth_percentile_mpa) == (None, None)
    assert answer.why == [
        Withheld(notes.OPEN_DEFECTS(("Q",))),
        NO_PERCENTILE(NOT_SETTLED()),
    ]


def test_a_series_of_ages_is_the_reason_for_no_5_percent_point():
    series = [core | {"age_days": 2 + 3 * row} for row, core in enumerate(cores())]
    (answer,) = UPV.assess(columns(without(series, "measured_mpa", *SIZE)), columns(series))
    assert answer.why[-1] == NO_PERCENTILE(AGE_SERIES(2, 23))


def test_each_route_that_is_withheld_has_its_reason():
    found = results(region([4200] * 8, [3900] * 8, excluded=[8]))
    withheld = of_kind(found.notes, Withheld)
    assert [note.route for note in withheld] == [Route.LINE, Route.CORES]
    assert found.to_drill == [9, 10, 11]


def test_a_route_that_applies_hides_no_later_one():
    surveyed = region(VELOCITIES, strengths=STRENGTHS)
    drilled = Cores("", None, rows=tuple(surveyed.cores), is_small_region=True)
    found = conventional_results(UPV.task, drilled, surveyed).notes
    assert [note.route for note in of_kind(found, Withheld)] == [Route.SMALL_REGION]


@pytest.mark.parametrize(("aggregate", "route"), [(33, "site line"), (34, None)])
def test_the_surveys_aggregate_limits_the_cores(aggregate, route):
    rows = [*shots(), {"location": "Q", "velocity_m_s": 4100, "max_aggregate_mm": aggregate}]
    (answer,) = UPV.assess(columns(rows), columns(cores()))
    assert answer.route == route


def test_a_defect_in_no_region_withholds_a_named_one():
    rows = [*shots(region="Slab"), {"location": "Q", "velocity_m_s": 2500}]
    answers = UPV.assess(columns(rows), columns(cores(region="Slab")))
    (slab,) = (answer for answer in answers if answer.region == "Slab")
    assert slab.why[0] == Withheld(notes.OPEN_DEFECTS(("Q (no region)",)))
    assert (slab.characteristic_mpa, slab.findings.region.max_aggregate_mm) == (None, None)


def test_the_places_that_count_and_those_left_out():
    surveyed = region([4000], [4100, 4200, 4300, np.nan], excluded=[1], indirect=[2], is_stray=[3])
    assert list(surveyed.points(Transmission.DIRECT, PULSE_TEST).names) == ["P0"]
    assert surveyed.left_out(Transmission.DIRECT) == [
        notes.READ_OTHERWISE("indirect", ("P2",)),
        notes.IN_NO_REGION(("P3 (no region)",)),
    ]
    assert region([4000], [4100]).left_out(Transmission.DIRECT) == []


def test_a_place_that_was_read_as_the_cores_were_goes_by_that_reading():
    surveyed = region([4000], [4000, 3100], indirect=[2])
    surveyed.places = surveyed.places.take(np.array([0, 1, 1]))
    assert unrepresented(surveyed, 250)[0] == []


def test_the_slowest_place_is_compared_with_cores_that_were_read_as_it_was():
    surveyed = region([4000], [3000, 3500, 3600], indirect=[1, 3])
    inputs = {"velocity_m_s": 3600, "transmission": Transmission.INDIRECT}
    surveyed.cores.append(Core("P3", inputs, 30))
    assert unrepresented(surveyed, 250)[0] == [notes.SLOWER_THAN_CORES(("P1", "P2"), 3000, 3600)]


def test_a_gap_is_judged_among_readings_of_one_kind():
    surveyed = region([3500] * 6, [2700, 2950, 3200, 3450], indirect=[6])
    assert np.flatnonzero(surveyed.possible_defect).tolist() == [6]


def test_a_gap_among_the_faster_places_makes_no_defect():
    assert not region([3500] * 8, [2700, 2950, 3200, 3450, 4500]).possible_defect.any()


def test_a_defect_is_judged_against_the_regions_own_places():
    assert not region(
        [], [3400] * 4 + [2800] + [4500] * 9, is_stray=range(5, 14)
    ).possible_defect.any()


def test_with_no_usual_velocity_a_place_is_compared_with_5500():
    assert may_stand_out(3753) and not may_stand_out(3754)


def test_a_slow_tail_of_indirect_readings_is_no_defect():
    surveyed = region([3500] * 6, [2700, 2950, 3200, 3450], indirect=[6, 7, 8, 9])
    assert not surveyed.possible_defect.any()


def test_other_readings_of_the_cored_places_give_no_second_strength():
    survey = columns(shots() + shots(transmission="indirect"))
    lab = [{"location": core["location"], "measured_mpa": core["measured_mpa"]} for core in cores()]
    direct, indirect = UPV.assess(survey, columns(lab), "cylinder")
    assert direct.characteristic_mpa == approx(FROM_LINE, abs=0.005)
    assert (indirect.characteristic_mpa, indirect.checks) == (None, [])


def test_a_region_takes_no_strength_from_anothers_cores():
    lab = cores(region="Wall")
    survey = columns(shots(region="Slab") + shots(region="Wall"))
    slab, wall = UPV.assess(survey, columns(lab))
    assert [(each.cores, each.route) for each in (slab, wall)] == [(0, None), (8, "site line")]


def test_cores_that_cannot_be_used_count_as_none():
    found = UPV.assess(columns(shots()))[0].findings
    unusable = Findings(found.file, found.survey, found.region, found.kind, None, None)
    (answer,) = assess_region([unusable], "no size")
    assert (answer.cores, answer.route, answer.why) == (0, None, [CORES_UNUSABLE("no size")])
