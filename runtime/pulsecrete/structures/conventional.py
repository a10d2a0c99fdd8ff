"""The results that a region's cores allow without a model, and why the others are withheld."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from operator import attrgetter

import numpy as np

from pulsecrete.core.notes import Note
from pulsecrete.core.places import Place
from pulsecrete.core.specimens import CYLINDER
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.structures import notes
from pulsecrete.structures.codes.line import FEWEST_FOR_SONREB, Line, SonReb, fit_sonreb
from pulsecrete.structures.codes.practice import (
    Characteristic,
    CodeOfPractice,
    Conclusion,
    Evidence,
    Outcome,
)
from pulsecrete.structures.evidence import CoredPlaces, gather_evidence, stated_weights
from pulsecrete.structures.notes import Withheld
from pulsecrete.structures.survey.cores import Cores, readings_of
from pulsecrete.structures.survey.factors import try_factors
from pulsecrete.structures.survey.obstacles import defects_at_cores, unrepresented, unsettled
from pulsecrete.structures.survey.pairing import unused_readings, unused_rebounds
from pulsecrete.structures.survey.regions import Region

_PLACES_TO_DRILL = 3


@dataclass(frozen=True)
class Conventional:
    """All strengths are those of a 2:1 core."""

    cores: Cores  # with any factors that are assumed
    evidence: Evidence | None = None
    obstacles: list[Note] = field(default_factory=list)  # why no route may be taken
    routes: dict[str, Outcome] = field(default_factory=dict)
    to_drill: Sequence[int] = ()  # the region's values at which a core would give a result
    sonreb: SonReb | None = None
    remarks: Sequence[Note] = ()
    exclusions: Sequence[Place] = ()
    with_other_factors: Sequence["Conventional"] = ()  # for the cores that have none

    @property
    def code(self) -> CodeOfPractice:
        return self.cores.practice

    @property
    def line(self) -> Line | None:
        return self.evidence.line if self.evidence else None

    @property
    def route(self) -> str | None:
        """The first that gives a strength, and so the one that applies."""
        return next(iter(_strengths(self.routes)), None)

    @property
    def strength_mpa(self) -> float:
        """The one that applies, or 0 if it is withheld."""
        return next(iter(_strengths(self.routes).values()), 0.0)

    @property
    def conclusion(self) -> Conclusion:
        if not (self.routes and self.evidence):
            return Conclusion()
        return self.code.conclude(self.evidence, self.strength_mpa or None)

    def characteristic(self, route: str) -> Characteristic | None:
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


def conventional_results(task: Task, cores: Cores, region: Region | None) -> Conventional:
    """Specimens with no indirect test, as for a model of a user's own table, have none."""
    if not task.indirect_tests or not all(core.test for core in cores.rows):
        return Conventional(cores)
    if not cores.counted:
        return Conventional(cores, obstacles=[notes.NO_CORE_HAS_FACTOR()])
    region = region if region and len(region.places) else None
    remarks: list[Note] = []
    if own := [f"{core.label} ({core.factor:g})" for core in cores.counted if core.factor]:
        remarks.append(notes.LABORATORY_FACTORS(tuple(own)))

    results = _take_routes(task, region, cores)
    # A core with no factor may be the weakest, so no factor for it may give a lower answer.
    trials = try_factors(cores, partial(_take_routes, task, region), attrgetter("strength_mpa"))
    factors, least = min(trials, key=lambda trial: trial[1].strength_mpa, default=((), results))
    if least.strength_mpa < results.strength_mpa:
        results = least
        remarks.append(notes.FACTORS_ASSUMED(factors))

    sonreb, of_sonreb = _sonreb(results.cores)
    return replace(
        results,
        sonreb=sonreb,
        remarks=[*remarks, *_remarks(results, region), *of_sonreb],
        exclusions=region.exclusions() if region else [],
        with_other_factors=[each for _, each in trials],
    )


def _take_routes(task: Task, region: Region | None, cores: Cores) -> Conventional:
    code, evidence = cores.practice, gather_evidence(task, cores, region)
    obstacles = code.obstacles(evidence)
    if ages := cores.age_series:
        obstacles.append(notes.AGE_SERIES(*ages))
    if len(stated_weights(task, cores)) > 1:
        obstacles.append(notes.SEVERAL_WEIGHTS())
    obstacles += unsettled(region) if region else defects_at_cores(cores.rows)
    if obstacles:
        return Conventional(cores, evidence, obstacles)
    routes = code.routes(evidence)
    if any(strength <= 0 for strength in _strengths(routes).values()):
        return Conventional(cores, evidence, [notes.SCATTER_TOO_WIDE()])
    if len(cores.unpaired) > len(evidence.pairs.names):
        routes |= _passed_over_for_lowest(routes)

    needs_slower_cores = any(outcome.needs_slower_cores for outcome in routes.values())
    has_enough_cores = needs_slower_cores or _strengths(routes)
    if not (region and has_enough_cores):  # until it has, the suggested rounds go on
        return Conventional(cores, evidence, routes=routes)
    obstacles, would_help = unrepresented(region, code.reach(evidence))
    if needs_slower_cores and not obstacles:
        would_help = region.counted(cores.kind) & ~region.is_cored
    to_drill = region.weakest_first(would_help)[:_PLACES_TO_DRILL]
    return Conventional(cores, evidence, obstacles, {} if obstacles else routes, to_drill)


def _strengths(routes: dict[str, Outcome]) -> dict[str, float]:
    """Of the routes that give one."""
    return {name: o.characteristic.strength_mpa for name, o in routes.items() if o.characteristic}


def _passed_over_for_lowest(routes: dict[str, Outcome]) -> dict[str, Outcome]:
    """Where most cores have no reading, a route through the others must not outrank theirs."""
    strengths = _strengths(routes)
    higher = takewhile(lambda route: strengths[route] > min(strengths.values()), strengths)
    return {route: Outcome(None, [notes.MOST_CORES_UNPAIRED(strengths[route])]) for route in higher}


def _remarks(results: Conventional, region: Region | None) -> list[Note]:
    cores, code, counted = results.cores, results.code, results.cores.counted
    found = list(cores.converted(counted, CYLINDER).notes)
    found += code.remarks(results.evidence) if results.evidence else []
    if (places := len({core.place_key for core in counted})) < len(counted):
        found.append(notes.CORES_SHARE_PLACES(len(counted), places))
    if with_bars := [core.label for core in counted if core.has_bar_across]:
        found.append(notes.BARS_ACROSS(tuple(with_bars)))
    if cores.unpaired and (region or cores.rows):
        found.append(notes.UNPAIRED_CORES(len(cores.unpaired)))
    if results.line is None and cores.rows:
        found.append(notes.NO_LINE())
    if region:
        found += [*unused_readings(cores.calibrating), *region.left_out(cores.kind)]
        found += unused_rebounds(counted) if region.rests_on_rebound else []
    elif results.route:
        found.append(notes.NO_SURVEY(code.wording.strength))
    return found


def _sonreb(cores: Cores) -> tuple[SonReb | None, list[Note]]:
    """The fit, or why cores with both tests give none."""
    places = CoredPlaces(cores.calibrating, cores)
    km_s = PULSE_TEST.on_line_scale(places.groups.mean(readings_of(places.cores, PULSE_TEST)))
    # A core's own number, as for the model. The site line takes the higher of two.
    rebound = places.groups.mean(np.array([core.rebound for core in places.cores], dtype=float))
    known = ~np.isnan(km_s + rebound)
    fitted = fit_sonreb(km_s[known], rebound[known], places.strengths[known])
    if fitted is None:
        return None, [notes.NO_SON_REB(FEWEST_FOR_SONREB)] if known.any() else []
    return (None, [notes.SON_REB_FALLS()]) if min(fitted.b, fitted.c) < 0 else (fitted, [])
