"""The results that a region's cores allow without a model, and why the others are withheld."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import MAX_AGGREGATE
from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.other_concrete import LIGHTWEIGHT, WEIGHT
from pulsecrete.core.places import Place
from pulsecrete.core.specimens import CYLINDER
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS, PULSE_TEST, REBOUND_TEST, IndirectTest
from pulsecrete.structures.codes import practice
from pulsecrete.structures.codes.line import FEWEST_FOR_SONREB, Line, SonReb, fit_line, fit_sonreb
from pulsecrete.structures.codes.practice import Conclusion, Evidence, Points
from pulsecrete.structures.survey.cores import Core, Cores, distinct
from pulsecrete.structures.survey.factors import try_factors
from pulsecrete.structures.survey.notes import BARS_ACROSS, LABORATORY_FACTORS, UNPAIRED_CORES
from pulsecrete.structures.survey.pairing import unused_readings, unused_rebounds
from pulsecrete.structures.survey.regions import Region, defects_at_cores

_PLACES_TO_DRILL = 3


class Withheld(Note, frozen=True):
    """No characteristic strength: by one route, or for None by any."""

    code = "withheld"

    reason: Note
    route: str | None = None
    strength: str = "characteristic strength"  # in the code's own term

    def finding(self, voice: Voice) -> str:
        route = f" from the {self.route}" if self.route else ""
        return f"no {self.strength}{route}: {voice.words(self.reason)}"


SCATTER_TOO_WIDE = Template(
    "scatter_too_wide",
    "",
    "the results scatter so widely that the method gives none above zero. The region is likely "
    "to hold more than one concrete",
)
AGE_SERIES = Template(
    "age_series",
    "youngest oldest",
    "the specimens are from {youngest:.3g} to {oldest:.3g} days old, and a series that gains "
    "strength with age is no region",
    advice="assess each age by itself",
)
SEVERAL_WEIGHTS = Template(
    "several_weights",
    "",
    "the cores are of concretes of different weights",
    advice="give each concrete a region of its own",
)
CORES_SHARE_PLACES = Template(
    "cores_share_places",
    "cores places",
    "the {cores} cores are from {places:plural place}, and each place counts once, by the mean "
    "of its cores",
)
NO_CORE_HAS_FACTOR = Template("no_core_has_factor", "", "no core has a factor to a 2:1 core")
FACTORS_ASSUMED = Template(
    "factors_assumed",
    "cores",
    "a core with no factor would lower the result, so it is taken at the least favourable that "
    "it could have: {cores:list}",
)
MOST_CORES_UNPAIRED = Template(
    "most_cores_unpaired",
    "strength_mpa",
    "it would give {strength_mpa:strength}, but most cores have no reading, and all the cores "
    "together give less",
)
NO_LINE = Template(
    "no_line", "", "no site line: it takes cores at three places, with two readings or more"
)
NO_SURVEY = Template(
    "no_survey", "strength", "with no survey, the {strength}s cover the cores' places only"
)
NO_SON_REB = Template(
    "no_son_reb",
    "needed",
    "no SonReb: it takes {needed} cores whose velocity and rebound vary apart",
)
SON_REB_FALLS = Template(
    "son_reb_falls",
    "",
    "the SonReb fit has a negative exponent, which is not how concrete behaves, so it is not used",
)


@dataclass(frozen=True)
class Conventional:
    """All strengths are those of a 2:1 core."""

    code: practice.CodeOfPractice
    line: Line | None = None
    sonreb: SonReb | None = None
    obstacles: Sequence[Note] = ()  # why no route may be taken
    routes: dict[str, practice.Outcome] = field(default_factory=dict)
    remarks: Sequence[Note] = ()
    exclusions: Sequence[Place] = ()
    to_drill: Sequence[int] = ()  # the region's values at which a core would give a result
    route: str | None = None  # the first that gives a strength, and so the one that applies
    conclusion: Conclusion = field(default_factory=Conclusion)
    evidence: Evidence | None = None
    test: IndirectTest = PULSE_TEST  # of the line
    with_other_factors: Sequence["Conventional"] = ()  # for the cores that have none

    @property
    def strength_mpa(self) -> float:
        """The one that applies, or 0 if it is withheld."""
        characteristic = self.characteristic(self.route or "")
        return characteristic.strength_mpa if characteristic else 0.0

    def characteristic(self, route: str) -> practice.Characteristic | None:
        return self.routes[route].characteristic if route in self.routes else None

    @property
    def notes(self) -> list[Note]:
        """All that there is to say, with what is withheld first."""
        term = self.code.wording.strength
        withheld: list[Note] = [Withheld(obstacle, None, term) for obstacle in self.obstacles]
        given: list[Note] = []
        for route, outcome in self.routes.items():
            if outcome.characteristic:
                given += outcome.notes
                continue
            for reason in outcome.notes:
                stops_all = all(reason in other.notes for other in self.routes.values())
                withheld.append(Withheld(reason, None if stops_all else route, term))
        return list(dict.fromkeys([*withheld, *given, *self.remarks]))


class _PlaceResults(NamedTuple):
    """The mean of each place's cores."""

    names: list[str]
    strengths: Floats
    velocity: Floats  # NaN where there is none
    rebound: Floats  # as on the site line
    own_rebound: Floats  # as the model and SonReb take it

    def pairs(self, test: IndirectTest) -> tuple[Points, Floats]:
        """The places that have a test, and their strengths."""
        readings = self.velocity if test == PULSE_TEST else self.rebound
        rows = np.flatnonzero(~np.isnan(readings))
        names = [self.names[row] for row in rows]
        return Points(names, test.on_line_scale(readings[rows]), test), self.strengths[rows]


def conventional_results(task: Task, cores: Cores, region: Region | None) -> Conventional:
    """Without a survey, the cores' own places stand for it. Trial batches have no results."""
    code = cores.practice
    if not task.indirect_tests or not all(core.test for core in cores.rows):
        return Conventional(code)
    if not cores.counted:
        return Conventional(code, obstacles=[NO_CORE_HAS_FACTOR()])
    region = region if region and len(region.places) else None
    results = _of_counted_cores(task, cores, region)
    if cores.unconverted:
        results = _least_favourable(results, task, cores, region)
    if own := [f"{core.label} ({core.factor:g})" for core in cores.counted if core.factor]:
        results = replace(results, remarks=[LABORATORY_FACTORS(tuple(own)), *results.remarks])
    return results


def _least_favourable(
    without: Conventional, task: Task, cores: Cores, region: Region | None
) -> Conventional:
    """A core with no factor may be the weakest, so no factor for it may give a lower answer."""
    trials = try_factors(
        cores, lambda each: _of_counted_cores(task, each, region), attrgetter("strength_mpa")
    )
    factors, results = min(trials, key=lambda trial: trial[1].strength_mpa)
    if results.strength_mpa < without.strength_mpa:
        results = replace(results, remarks=[FACTORS_ASSUMED(factors), *results.remarks])
    else:
        results = without
    return replace(results, with_other_factors=[each for _, each in trials])


def _of_counted_cores(task: Task, cores: Cores, region: Region | None) -> Conventional:
    code, every_core = cores.practice, cores.counted
    converted = cores.converted(every_core, CYLINDER)
    everywhere = _by_place(every_core, cores)
    calibrating = _by_place(cores.calibrating, cores)
    # A velocity goes with its transmission, and a rebound number has none.
    by_test = {PULSE_TEST: calibrating, REBOUND_TEST: _by_place(cores.rows, cores)}
    read = _by_place(distinct(cores.rows), cores)
    test, untested = (region.line_test, region.untested) if region else _line_test_of(read)
    pairs, paired_strengths = by_test[test].pairs(test)
    line = fit_line(pairs.readings, paired_strengths, test)
    other_test = None
    if region and region.rests_on_rebound:
        (other,) = by_test.keys() - {test}
        other_test = by_test[other].pairs(other)[0], region.points(cores.kind, other)
    sizes = [core.inputs[MAX_AGGREGATE] for core in every_core if MAX_AGGREGATE in core.inputs]
    if region and region.max_aggregate_mm:
        sizes.append(region.max_aggregate_mm)
    stating = every_core if task.scope.yields_to_specimens else []
    weights = {core.inputs[WEIGHT.name] for core in stating if WEIGHT.name in core.inputs}
    evidence = Evidence(
        specimens=[core.specimen for core in every_core],
        basis=cores.basis,
        rule=cores.conversion.name,
        is_lightweight=task.is_lightweight or LIGHTWEIGHT in weights,
        max_aggregate_mm=max(sizes, default=None),
        cored=everywhere.names,
        strengths=everywhere.strengths,
        lowest_mpa=float(converted.strengths.min()),
        pairs=pairs,
        line=line,
        is_small_region=cores.is_small_region,
        survey=region.points(cores.kind, test) if region else None,
        has_other_places=bool(region and region.uncovered(cores.kind)),
        single_cores=[
            practice.SingleCore(core.place_key, core.specimen, strength, core.moisture)
            for core, strength in zip(every_core, converted.strengths.tolist(), strict=True)
        ],
        untested=untested,
        other_test=other_test,
    )
    obstacles = code.obstacles(evidence)
    if ages := cores.age_series:
        obstacles.append(AGE_SERIES(*ages))
    if len(weights) > 1:
        obstacles.append(SEVERAL_WEIGHTS())
    obstacles += region.obstacles() if region else defects_at_cores(cores.rows)
    routes = {} if obstacles else code.routes(evidence)
    strengths = {r: o.characteristic.strength_mpa for r, o in routes.items() if o.characteristic}
    if strengths and min(strengths.values()) <= 0:
        obstacles, routes = [SCATTER_TOO_WIDE()], {}
    if routes and len(cores.unpaired) > len(paired_strengths):
        routes, strengths = _lowest_first(routes, strengths)
    to_drill: list[int] = []
    if region:
        unrepresented, helps = region.unrepresented(code.reach(evidence))
        needs_slower_cores = any(outcome.needs_slower_cores for outcome in routes.values())
        has_enough_cores = needs_slower_cores or bool(strengths and routes)
        if has_enough_cores and unrepresented:
            obstacles, routes = unrepresented, {}
        elif needs_slower_cores:
            helps = region.counted(cores.kind) & ~region.is_cored
        if has_enough_cores:  # until then, the suggested rounds go on
            to_drill = region.weakest_first(helps)[:_PLACES_TO_DRILL].tolist()

    remarks = [*converted.notes, *code.remarks(evidence)]
    if len(everywhere.strengths) < len(every_core):
        remarks.append(CORES_SHARE_PLACES(len(every_core), len(everywhere.strengths)))
    if with_bars := [core.label for core in every_core if core.has_bar_across]:
        remarks.append(BARS_ACROSS(tuple(with_bars)))
    if cores.unpaired and (region or cores.rows):
        remarks.append(UNPAIRED_CORES(len(cores.unpaired)))
    if line is None and cores.rows:
        remarks.append(NO_LINE())
    if region:
        remarks += [*unused_readings(cores.calibrating), *region.left_out(cores.kind)]
        remarks += unused_rebounds(every_core) if region.rests_on_rebound else []
    elif strengths and routes:
        remarks.append(NO_SURVEY(code.wording.strength))
    sonreb = _sonreb(calibrating, remarks)
    exclusions = region.exclusions() if region else []
    route = next((route for route in routes if route in strengths), None)
    conclusion = code.conclude(evidence, strengths.get(route or "")) if routes else Conclusion()
    return Conventional(
        code,
        line,
        sonreb,
        obstacles,
        routes,
        remarks,
        exclusions,
        to_drill,
        route,
        conclusion,
        evidence,
        test,
    )


def _lowest_first(
    routes: dict[str, practice.Outcome], strengths: dict[str, float]
) -> tuple[dict[str, practice.Outcome], dict[str, float]]:
    """Where most cores have no reading, a route through the others must not outrank theirs."""
    routes, strengths = dict(routes), dict(strengths)
    lowest = min(strengths, key=strengths.__getitem__, default=None)
    for route in list(strengths):
        if route == lowest:
            break
        routes[route] = practice.Outcome(None, [MOST_CORES_UNPAIRED(strengths.pop(route))])
    return routes, strengths


def _by_place(chosen: Sequence[Core], cores: Cores) -> _PlaceResults:
    """One result for each place: the mean of its cores."""
    strengths = cores.converted(chosen, CYLINDER).strengths
    at_place = defaultdict(list)
    for row, core in enumerate(chosen):
        at_place[core.place_key].append(row)
    names, results = [], []
    for rows in at_place.values():
        at = [chosen[row] for row in rows]
        readings = [_mean([core.value_in(test) for core in at]) for test in INDIRECT_TESTS]
        names.append(at[0].label)
        results.append([strengths[rows].mean(), *readings, _mean([core.rebound for core in at])])
    return _PlaceResults(
        names, *np.reshape(results, (len(names), len(_PlaceResults._fields) - 1)).T
    )


def _mean(readings: Sequence[float | None]) -> float:
    """Of those that are known, or NaN."""
    known = [reading for reading in readings if reading is not None and not np.isnan(reading)]
    return float(np.mean(known or np.nan))


def _line_test_of(cored: _PlaceResults) -> tuple[IndirectTest, list[str]]:
    """With no survey: the test that most cored places have, and the places that lack it."""
    points = max((cored.pairs(test)[0] for test in INDIRECT_TESTS), key=lambda p: len(p.names))
    return points.test, [name for name in cored.names if name not in points.names]


def _sonreb(places: _PlaceResults, remarks: list[Note]) -> SonReb | None:
    known = ~np.isnan(places.velocity + places.own_rebound)
    km_s = PULSE_TEST.on_line_scale(places.velocity[known])
    fitted = fit_sonreb(km_s, places.own_rebound[known], places.strengths[known])
    if known.any() and fitted is None:
        remarks.append(NO_SON_REB(FEWEST_FOR_SONREB))
    if fitted and min(fitted.b, fitted.c) < 0:
        remarks.append(SON_REB_FALLS())
    return fitted
