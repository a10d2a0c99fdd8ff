"""The methods' conditions and sums."""

import math

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.groups import Groups
from pulsecrete.core.notes import Note
from pulsecrete.core.specimens import ASTM
from pulsecrete.structures.codes import practice
from pulsecrete.structures.codes.aci import figures, notes, working
from pulsecrete.structures.codes.aci.impacts import MEAN_OF_TEN
from pulsecrete.structures.codes.practice import Conclusion, Evidence, Outcome, SingleCore, Verdict

ROUTE = "cores"


class EquivalentStrength(practice.Characteristic, frozen=True):
    """f'ceq, and the figures behind it."""

    mean_mpa: float
    sd_mpa: float
    kc: float


class Aci:
    title = "ACI 562 and ACI 318"
    # Under a name of its own, no other standard's factors are offered for a core that it refuses.
    conversion = ASTM._replace(name="aci")
    impact_rule = MEAN_OF_TEN
    columns: tuple[str, ...] = ()
    wording = practice.Wording(
        strength="equivalent specified strength",
        headline="equivalent specified strength",
        meaning="The equivalent specified strength takes the place of f'c in the evaluation of an "
        "existing structure by ACI 562. It must not be used to accept new concrete, which is what "
        "ACI 318's verdict is for.",
        source="the cores",
        reach="",
        method=working.AciConstants(),
        unconfirmed="ACI 562's formula and its factors, and ASTM C42's untabled ratios",
    )

    def obstacles(self, evidence: Evidence) -> list[Note]:
        found: list[Note] = []
        if evidence.rule not in (self.conversion.name, ASTM.name):
            found.append(notes.NOT_ASTM_FACTORS())
        if evidence.narrowest_mm < min(figures.DIAMETER_FACTORS):
            found.append(notes.NO_DIAMETER_FACTOR(evidence.narrowest_mm))
        return found

    def reach(self, evidence: Evidence) -> float:
        return math.inf

    def routes(self, evidence: Evidence) -> dict[str, Outcome]:
        return {ROUTE: _cores_route(evidence)}

    def conclude(self, evidence: Evidence, strength_mpa: float | None) -> Conclusion:
        return Conclusion()

    def judge(self, evidence: Evidence, strength_mpa: float, specified_mpa: float) -> Verdict:
        """ACI 318 takes the cores as ASTM C42 gives them, without ACI 562's corrections."""
        count, lowest = len(evidence.strengths), evidence.lowest_mpa
        if count < figures.FEWEST_FOR_VERDICT:
            return Verdict(None, notes.TOO_FEW_FOR_VERDICT(specified_mpa, count))
        mean = float(evidence.strengths.mean())
        least_mean = figures.SHARE_OF_MEAN * specified_mpa
        least_core = figures.SHARE_OF_LOWEST * specified_mpa
        steps = [
            working.MEAN_AGAINST_SPECIFIED(count, mean, _relation(mean, least_mean), least_mean),
            working.LOWEST_AGAINST_SPECIFIED(lowest, _relation(lowest, least_core), least_core),
        ]
        meets = practice.reaches(mean, least_mean) and practice.reaches(lowest, least_core)
        statement = notes.CORES_ADEQUATE if meets else notes.CORES_INADEQUATE
        return Verdict(meets, statement(specified_mpa), steps)

    def remarks(self, evidence: Evidence) -> list[Note]:
        return [notes.NO_RULE_FOR_SMALL_REGION()] if evidence.is_small_region else []


def kc_factor(count: int) -> float:
    return _interpolated(figures.KC, count)


def equivalent_strength(corrected: Floats) -> EquivalentStrength:
    count, mean, sd = len(corrected), float(corrected.mean()), float(corrected.std(ddof=1))
    kc = kc_factor(count)
    error = math.sqrt((kc * sd / mean) ** 2 / count + figures.VARIANCE_OF_FACTORS)
    strength = figures.REDUCTION * mean * (1 - figures.DEVIATES * error)
    return EquivalentStrength(strength, mean, sd, kc)


def _cores_route(evidence: Evidence) -> Outcome:
    cores = evidence.single_cores
    factors = tuple((core.strength_mpa, *_corrections(core)) for core in cores)
    places = Groups.of_keys(core.place for core in cores)
    count = places.count
    if count < figures.FEWEST_CORES:
        return Outcome(None, [notes.ONE_CORED_PLACE()])
    result = equivalent_strength(places.mean(np.prod(factors, axis=1)))
    mean, variation = result.mean_mpa, result.sd_mpa / result.mean_mpa
    steps = [
        working.CorrectedCores(factors),
        working.CORRECTED_STATISTICS(count, mean, result.sd_mpa, variation, result.kc),
        working.EQUIVALENT_STRENGTH(count, mean, variation, result.kc, result.strength_mpa),
    ]
    remarks = [] if evidence.has_every_diameter else [notes.DIAMETER_NOT_STATED()]
    return Outcome(result, remarks, steps)


def _corrections(core: SingleCore) -> tuple[float, float]:
    """Its factors for diameter and for moisture."""
    diameter = core.specimen.diameter_mm
    for_diameter = _interpolated(figures.DIAMETER_FACTORS, diameter) if diameter else 1.0
    return for_diameter, figures.MOISTURE_FACTORS.get(core.moisture, 1.0)


def _interpolated(table: dict[int, float], at: float) -> float:
    return float(np.interp(at, list(table), list(table.values())))


def _relation(strength_mpa: float, limit_mpa: float) -> str:
    return "at least" if practice.reaches(strength_mpa, limit_mpa) else "under"
