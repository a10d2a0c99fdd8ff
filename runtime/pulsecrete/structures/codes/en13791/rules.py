"""The method's conditions and sums."""

import math
from enum import StrEnum

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.notes import Note
from pulsecrete.core.specimens import CUBE, EN, RULES, Specimen
from pulsecrete.core.strength_classes import CLASSES, LIGHTWEIGHT_CLASSES
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.rebound import MEDIAN_OF_NINE
from pulsecrete.structures.codes import practice
from pulsecrete.structures.codes.en13791 import figures, notes, working
from pulsecrete.structures.codes.line import Line
from pulsecrete.structures.codes.practice import Conclusion, Evidence, Outcome, Points, Verdict
from pulsecrete.structures.codes.student import grubbs_outliers, t_quantile

_WIDER_THAN_SURVEY = 1.1


class Route(StrEnum):
    LINE = "site line"
    CORES = "cores alone"
    SMALL_REGION = "small region"


class InSituStrength(practice.Characteristic, frozen=True):
    """fck,is, and the figures behind it."""

    mean_mpa: float
    sd_mpa: float
    effective_count: float
    k: float
    lowest_mpa: float
    margin_mpa: float = 0.0


class En13791:
    title = "EN 13791"
    conversion = EN
    impact_rule = MEDIAN_OF_NINE
    columns: tuple[str, ...] = ("strength_class",)
    wording = practice.Wording(
        strength="characteristic strength",
        headline="characteristic in-situ strength",
        meaning="Nineteen strengths in twenty are expected to lie above a characteristic strength. "
        "Its class is the highest whose cylinder strength it reaches in full, so concrete can meet "
        "its specification and still support only a lower class.",
        source="the cores and the site line",
        reach="the site line may be extended",
        method=working.Constants(),
        unconfirmed="the level of Grubbs's test",
    )

    def obstacles(self, evidence: Evidence) -> list[Note]:
        found: list[Note] = []
        if evidence.rule != EN.name:
            found.append(notes.OTHER_FACTORS(RULES[evidence.rule].standard))
        if evidence.is_lightweight and any(_is_squat(s, evidence) for s in evidence.specimens):
            found.append(notes.SQUAT_LIGHTWEIGHT())
        narrowest, aggregate = evidence.narrowest_mm, evidence.max_aggregate_mm
        if narrowest < figures.SMALL_DIAMETER_MM:
            found.append(notes.TOO_NARROW(narrowest))
        elif aggregate and narrowest < (needed := figures.WIDTHS_OF_AGGREGATE * aggregate):
            found.append(notes.TOO_NARROW_FOR_AGGREGATE(narrowest, aggregate, needed))
        return found

    def reach(self, evidence: Evidence) -> float:
        line = evidence.line
        if line is None or line.slope <= 0:
            return math.inf
        return evidence.pairs.test.line_scale * figures.MOST_EXTRAPOLATION_MPA / line.slope

    def routes(self, evidence: Evidence) -> dict[str, Outcome]:
        line, cores = _line_route(evidence), _cores_route(evidence)
        routes: dict[str, Outcome] = {Route.LINE: line, Route.CORES: cores}
        if cores.characteristic and not line.characteristic and (bias := _high_bias(evidence)):
            # The small region's route would give an even higher strength, so it is not offered.
            return routes | {Route.CORES: Outcome(None, bias, needs_slower_cores=True)}
        if evidence.is_small_region:
            routes[Route.SMALL_REGION] = _small_region_route(evidence)
        return routes

    def conclude(self, evidence: Evidence, strength_mpa: float | None) -> Conclusion:
        if strength_mpa is None:
            return Conclusion()
        supported = self.strength_class(strength_mpa, evidence.is_lightweight)
        statement = notes.SUPPORTS_CLASS(supported) if supported else notes.SUPPORTS_NO_CLASS()
        return Conclusion({"strength_class": supported}, statement)

    def judge(self, evidence: Evidence, strength_mpa: float, specified_mpa: float) -> Verdict:
        limit = figures.SHARE_IN_SITU * specified_mpa
        meets = practice.reaches(strength_mpa, limit)
        statement = notes.MEETS_SPECIFIED if meets else notes.FAILS_SPECIFIED
        relation = "at least" if meets else "under"
        step = working.AGAINST_SPECIFIED(specified_mpa, limit, strength_mpa, relation)
        return Verdict(meets, statement(specified_mpa), [step])

    def strength_class(self, characteristic_mpa: float, is_lightweight: bool) -> str | None:
        """No credit is taken for concrete in place being weaker than its standard specimens."""
        prefix, classes = ("LC", LIGHTWEIGHT_CLASSES) if is_lightweight else ("C", CLASSES)
        reached = [cylinder for cylinder in classes if cylinder <= round(characteristic_mpa, 6)]
        return f"{prefix}{reached[-1]}/{classes[reached[-1]]}" if reached else None

    def remarks(self, evidence: Evidence) -> list[Note]:
        flagged = grubbs_outliers(evidence.strengths, figures.GRUBBS_LEVEL, figures.GRUBBS_PASSES)
        return [notes.GRUBBS_OUTLIER(evidence.cored[index]) for index in flagged]


def from_cores(strengths: Floats, lowest_core: float = math.inf) -> InSituStrength:
    count, lowest = len(strengths), min(strengths.min(), lowest_core)
    return _characteristic(strengths.mean(), strengths.std(ddof=1), count, count, lowest)


def from_line(line: Line, surveyed: Floats, core_strengths: Floats) -> InSituStrength:
    """From the line's estimates at all the survey's places."""
    estimates = line.strength(surveyed)
    between, within = estimates.var(ddof=1), line.residual_sd**2
    variance = within + between
    freedom = variance**2 / (within**2 / (line.pairs - 2) + between**2 / (len(estimates) - 1))
    lowest = min(estimates.min(), core_strengths.min())
    sd = math.sqrt(variance)
    return _characteristic(estimates.mean(), sd, freedom, round(freedom + 1), lowest)


def k_factor(count: int) -> float:
    """The table, interpolated in 1/n; below it, the formula that the table follows."""
    if count < figures.FEWEST_CORES:
        return t_quantile(0.95, count - 1) * math.sqrt(1 + 1 / count)
    return float(np.interp(1 / count, [1 / n for n in figures.K], list(figures.K.values())))


def _characteristic(
    mean: float, sd: float, effective: float, count: int, lowest: float
) -> InSituStrength:
    sd = max(sd, figures.LEAST_VARIATION * mean)
    k = k_factor(count)
    margin = next(margin for edge, margin in figures.MARGINS_MPA.items() if lowest >= edge)
    strength = min(mean - k * sd, lowest + margin)
    return InSituStrength(*map(float, (strength, mean, sd, effective, k, lowest, margin)))


def _last_steps(result: InSituStrength, count: str, lowest_of: str) -> list[Note]:
    sd, k, lowest, margin = result.sd_mpa, result.k, result.lowest_mpa, result.margin_mpa
    return [
        working.FACTORS(sd, count, k, lowest_of, lowest, margin),
        working.LESSER(result.mean_mpa, k, sd, lowest, margin, result.strength_mpa),
    ]


def _cores_route(evidence: Evidence) -> Outcome:
    if too_few := _too_few(evidence, len(evidence.cored)):
        return Outcome(None, [too_few])
    strengths = evidence.strengths
    result = from_cores(strengths, evidence.lowest_mpa)
    steps = [
        working.CORE_STATISTICS(len(strengths), result.mean_mpa, float(strengths.std(ddof=1))),
        *_last_steps(result, f"n = {len(strengths)}", "core"),
    ]
    cautions = [*_low_bias(evidence), *_high_bias(evidence), *_assumptions(evidence)]
    return Outcome(result, cautions, steps)


def _low_bias(evidence: Evidence) -> list[Note]:
    """The cores-alone route takes the cores for a random sample of the region."""
    test = evidence.pairs.test
    cored, surveyed = evidence.pairs.readings, (evidence.survey or evidence.pairs).readings
    if len(cored) < 2 or len(surveyed) <= len(cored):
        return []
    cored_sd, surveyed_sd = (
        test.line_scale * float(each.std(ddof=1)) for each in (cored, surveyed)
    )
    note = notes.CHOSEN_FOR_SPREAD if test == PULSE_TEST else notes.CHOSEN_FOR_REBOUND_SPREAD
    return [note(cored_sd, surveyed_sd)] if cored_sd > _WIDER_THAN_SURVEY * surveyed_sd else []


def _high_bias(evidence: Evidence) -> list[Note]:
    found = _reading_high(evidence.pairs, evidence.survey or evidence.pairs)
    return found + (_reading_high(*evidence.other_test) if evidence.other_test else [])


def _reading_high(pairs: Points, survey: Points) -> list[Note]:
    """The limit is a fixed share: one from the survey's scatter would widen with a weak place."""
    cored, surveyed, test = pairs.readings, survey.readings, pairs.test
    if not (len(cored) and len(surveyed)):
        return []
    if cored.mean() <= (1 + test.repeatability) * surveyed.mean():
        return []
    note = notes.CORES_FROM_FAST_PLACES if test == PULSE_TEST else notes.CORES_FROM_HARD_PLACES
    return [note(test.line_scale * float(cored.mean() - surveyed.mean()))]


def _line_route(evidence: Evidence) -> Outcome:
    if not evidence.pairs.names and not evidence.untested:
        return Outcome(None, [notes.NO_CORE_HAS_READING()])
    line, pairs, test = evidence.line, evidence.pairs, evidence.pairs.test
    # Where no one test covers the region, too few cores in all is the first thing to say.
    if too_few := _too_few(evidence, len(evidence.cored if evidence.untested else pairs.names)):
        return Outcome(None, [too_few])
    if evidence.untested:
        return Outcome(None, [notes.NO_COMMON_TEST(test.name, tuple(evidence.untested))])
    if line is None or line.slope <= 0:
        return Outcome(None, [notes.LINE_DOES_NOT_RISE(test.name)])
    places = evidence.survey or pairs
    surveyed = places.readings
    if len(surveyed) < 2:
        return Outcome(None, [notes.TOO_FEW_PLACES()])
    past = np.maximum(pairs.readings.min() - surveyed, surveyed - pairs.readings.max())
    too_far = np.flatnonzero(line.slope * past > figures.MOST_EXTRAPOLATION_MPA).tolist()
    if too_far:
        return Outcome(None, [notes.LINE_EXTRAPOLATED(tuple(places.names[row] for row in too_far))])
    result = from_line(line, surveyed, np.array([evidence.lowest_mpa]))
    mean, sd = float(surveyed.mean()), float(surveyed.std(ddof=1))
    between = line.slope * sd
    count = f"neff + 1, rounded to {round(result.effective_count + 1)}"
    unit = test.line_unit
    meaning = "in" if unit else f"the {test.name} number"
    steps = [
        working.LINE_FIT(
            line.pairs, line.intercept, line.slope, line.residual_sd, test.symbol, meaning, unit
        ),
        working.LINE_OVER_SURVEY(
            len(surveyed), mean, sd, result.mean_mpa, between, test.symbol, unit
        ),
        working.COMBINED_SCATTER(math.hypot(line.residual_sd, between), result.effective_count),
        *_last_steps(result, count, "core or value of f"),
    ]
    return Outcome(result, _assumptions(evidence), steps, uses_line=True)


def _small_region_route(evidence: Evidence) -> Outcome:
    """The mean stands for a 5% value only because the cores are from the weakest places."""
    if evidence.narrowest_mm < figures.LARGE_DIAMETER_MM:
        return Outcome(None, [notes.TOO_NARROW_FOR_SMALL_REGION(evidence.narrowest_mm)])
    if evidence.has_other_places or evidence.untested:
        return Outcome(None, [notes.LOWEST_UNKNOWN()])
    cored, same_reading = evidence.pairs.readings, 1 + evidence.pairs.test.repeatability
    surveyed = np.sort((evidence.survey or evidence.pairs).readings)[: figures.SMALL_REGION_CORES]
    at_lowest = int((cored <= same_reading * surveyed.max(initial=0)).sum())
    if len(surveyed) and cored.min(initial=math.inf) > same_reading * surveyed[0]:
        return Outcome(None, [notes.LOWEST_NOT_CORED()])
    if at_lowest < figures.SMALL_REGION_CORES:
        return Outcome(None, [notes.TOO_FEW_FOR_SMALL_REGION(at_lowest)])
    strengths = evidence.strengths
    count, mean = len(strengths), float(strengths.mean())
    share = (float(strengths.max()) - evidence.lowest_mpa) / mean
    if round(share, 9) > figures.SMALL_REGION_RANGE:
        return Outcome(None, [notes.RANGE_TOO_WIDE(share)])
    sd, lowest = float(strengths.std(ddof=1)), evidence.lowest_mpa
    result = InSituStrength(mean, mean, sd, count, 0.0, lowest)
    step = working.MEAN_OF_FEW(count, mean, share)
    return Outcome(result, [notes.STATED_SMALL(), *_assumptions(evidence)], [step])


def _too_few(evidence: Evidence, places: int) -> Note | None:
    are_small = evidence.narrowest_mm < figures.LARGE_DIAMETER_MM
    needed = figures.FEWEST_SMALL_CORES if are_small else figures.FEWEST_CORES
    return notes.TooFewCores(places, needed, are_small) if places < needed else None


def _assumptions(evidence: Evidence) -> list[Note]:
    return [] if evidence.has_every_diameter else [notes.ASSUMED_WIDE()]


def _is_squat(specimen: Specimen, evidence: Evidence) -> bool:
    return specimen.ratio < 1.5 if specimen.ratio else evidence.basis == CUBE
