"""Characteristic in-situ strength, following the method of EN 13791:2019.

The rules come from second-hand sources. The limits on the site line's use, and the level of the
outlier test, are unconfirmed.
"""

import math

import numpy as np

from pulsecrete.arrays import Floats
from pulsecrete.notes import Note, Voice, plural
from pulsecrete.standards.conversion import CUBE, RULES, Specimen
from pulsecrete.standards.line import Line
from pulsecrete.standards.outliers import grubbs_outliers
from pulsecrete.standards.practice import Characteristic, Evidence, Outcome, Route
from pulsecrete.standards.student import t_quantile

_FEWEST_CORES, _FEWEST_SMALL_CORES = 8, 12
_LARGE_DIAMETER_MM, _SMALL_DIAMETER_MM = 75, 50
_WIDTHS_OF_AGGREGATE = 3
_MOST_EXTRAPOLATION_MPA = 4.0
_LEAST_VARIATION = 0.08
_K = {math.inf: 1.64, 30: 1.73, 20: 1.76, 16: 1.81, 12: 1.87, 10: 1.92, 8: 2.00}
_MARGINS_MPA = {20: 4, 16: 3, 12: 2, -math.inf: 1}  # by the lowest strength
_GRUBBS_LEVEL, _GRUBBS_PASSES = 0.01, 2


class En13791:
    title = "EN 13791"

    def obstacles(self, evidence: Evidence) -> list[Note]:
        found: list[Note] = []
        if evidence.rule != "en":
            found.append(OtherFactors(RULES[evidence.rule].standard))
        if evidence.is_lightweight and any(_is_squat(s, evidence) for s in evidence.specimens):
            found.append(SquatLightweight())
        narrowest, aggregate = _narrowest_mm(evidence), evidence.max_aggregate_mm
        if narrowest < _SMALL_DIAMETER_MM:
            found.append(TooNarrow(narrowest))
        elif aggregate and narrowest < _WIDTHS_OF_AGGREGATE * aggregate:
            found.append(TooNarrowForAggregate(narrowest, aggregate))
        return found

    def routes(self, evidence: Evidence) -> dict[Route, Outcome]:
        return {Route.LINE: _line_route(evidence), Route.CORES: _cores_route(evidence)}

    def remarks(self, evidence: Evidence) -> list[Note]:
        flagged = grubbs_outliers(evidence.strengths, _GRUBBS_LEVEL, _GRUBBS_PASSES)
        return [GrubbsOutlier(evidence.cored[index]) for index in flagged]


def from_cores(strengths: Floats) -> Characteristic:
    count = len(strengths)
    return _characteristic(strengths.mean(), strengths.std(ddof=1), count, count, strengths.min())


def from_line(line: Line, survey_km_s: Floats, core_strengths: Floats) -> Characteristic:
    """From the line's estimates at all the survey's places."""
    estimates = line.strength(survey_km_s)
    between, within = estimates.var(ddof=1), line.residual_sd**2
    variance = within + between
    freedom = variance**2 / (within**2 / (line.pairs - 2) + between**2 / (len(estimates) - 1))
    lowest = min(estimates.min(), core_strengths.min())
    sd = math.sqrt(variance)
    return _characteristic(estimates.mean(), sd, freedom, round(freedom + 1), lowest)


def k_factor(count: int) -> float:
    """The table, interpolated in 1/n; below it, the formula that the table follows."""
    if count < _FEWEST_CORES:
        return t_quantile(0.95, count - 1) * math.sqrt(1 + 1 / count)
    return float(np.interp(1 / count, [1 / n for n in _K], list(_K.values())))


def _characteristic(
    mean: float, sd: float, effective: float, count: int, lowest: float
) -> Characteristic:
    sd = max(sd, _LEAST_VARIATION * mean)
    k = k_factor(count)
    margin = next(margin for edge, margin in _MARGINS_MPA.items() if lowest >= edge)
    strength = min(mean - k * sd, lowest + margin)
    return Characteristic(*map(float, (strength, mean, sd, effective, k, lowest, margin)))


def _cores_route(evidence: Evidence) -> Outcome:
    if too_few := _too_few(evidence, len(evidence.cored)):
        return Outcome(None, [too_few])
    return Outcome(from_cores(evidence.strengths), _assumptions(evidence))


def _line_route(evidence: Evidence) -> Outcome:
    line, pairs = evidence.line, evidence.pairs
    if too_few := _too_few(evidence, len(pairs.names)):
        return Outcome(None, [too_few])
    if line is None or line.slope <= 0:
        return Outcome(None, [LineDoesNotRise()])
    places = evidence.survey or pairs
    if len(places.km_s) < 2:
        return Outcome(None, [TooFewPlaces()])
    past_km_s = np.maximum(pairs.km_s.min() - places.km_s, places.km_s - pairs.km_s.max())
    too_far = np.flatnonzero(line.slope * past_km_s > _MOST_EXTRAPOLATION_MPA).tolist()
    if too_far:
        return Outcome(None, [LineExtrapolated(tuple(places.names[row] for row in too_far))])
    notes = [UnconfirmedLine(), *_assumptions(evidence)]
    return Outcome(from_line(line, places.km_s, evidence.strengths), notes)


def _too_few(evidence: Evidence, places: int) -> Note | None:
    are_small = _narrowest_mm(evidence) < _LARGE_DIAMETER_MM
    needed = _FEWEST_SMALL_CORES if are_small else _FEWEST_CORES
    return TooFewCores(places, needed, are_small) if places < needed else None


def _assumptions(evidence: Evidence) -> list[Note]:
    return [] if all(specimen.diameter_mm for specimen in evidence.specimens) else [AssumedWide()]


def _narrowest_mm(evidence: Evidence) -> float:
    return min(specimen.diameter_mm or math.inf for specimen in evidence.specimens)


def _is_squat(specimen: Specimen, evidence: Evidence) -> bool:
    return specimen.ratio < 1.5 if specimen.ratio else evidence.basis == CUBE


class OtherFactors(Note, frozen=True):
    standard: str

    def finding(self, voice: Voice) -> str:
        return f"the method of EN 13791 takes its own core factors, not those of {self.standard}"


class SquatLightweight(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "EN 13791's factor for 1:1 cores is for normal-weight concrete, not lightweight"

    def advice(self, voice: Voice) -> str:
        return "test 2:1 cores"


class TooNarrow(Note, frozen=True):
    diameter_mm: float

    def finding(self, voice: Voice) -> str:
        return (
            f"a core is {self.diameter_mm:g} mm wide, and the method of EN 13791 takes none "
            f"under {_SMALL_DIAMETER_MM} mm"
        )


class TooNarrowForAggregate(Note, frozen=True):
    diameter_mm: float
    aggregate_mm: float

    def finding(self, voice: Voice) -> str:
        return (
            f"a core is {self.diameter_mm:g} mm wide, and with {self.aggregate_mm:g} mm aggregate "
            f"the method of EN 13791 needs {_WIDTHS_OF_AGGREGATE * self.aggregate_mm:g} mm"
        )


class TooFewCores(Note, frozen=True):
    places: int
    needed: int
    are_small: bool

    def finding(self, voice: Voice) -> str:
        size = f", if under {_LARGE_DIAMETER_MM} mm wide" if self.are_small else ""
        return (
            f"too few cores, as they are from {plural(self.places, 'place')} and the method of "
            f"EN 13791 needs {self.needed}{size}"
        )


class LineDoesNotRise(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "on these cores, strength does not rise with velocity"


class TooFewPlaces(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the survey has fewer than two places that count"


class LineExtrapolated(Note, frozen=True):
    places: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return (
            f"the line would be extrapolated by more than {voice.strength(_MOST_EXTRAPOLATION_MPA)}"
            f" at {voice.listing(self.places)}"
        )

    def advice(self, voice: Voice) -> str:
        return "core there"


class UnconfirmedLine(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return (
            "unconfirmed rule: the limits on the site line's use are not from EN 13791's own text"
        )


class AssumedWide(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return (
            f"cores of no stated diameter are taken to be {_LARGE_DIAMETER_MM} mm or wider, "
            "and three times as wide as the largest aggregate"
        )


class GrubbsOutlier(Note, frozen=True):
    core: str

    def finding(self, voice: Voice) -> str:
        return (
            f"Grubbs's test (at 1%, an unconfirmed level) flags the core at {self.core}, "
            "which is kept"
        )

    def advice(self, voice: Voice) -> str:
        return "the engineer decides"
