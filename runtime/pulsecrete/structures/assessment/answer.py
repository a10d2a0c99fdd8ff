"""A region's answer: its one characteristic strength, the model's 5% point, and the reasons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pulsecrete.core.columns import shape_of
from pulsecrete.core.modelfile.notes import SIMULATED_MODEL
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.places import Place
from pulsecrete.core.scale import Scale
from pulsecrete.core.specimens import CYLINDER, shape_factor
from pulsecrete.structures.assessment import notes
from pulsecrete.structures.assessment.exclusions import exclusion_notes
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.assessment.percentile import FifthPercentile, fifth_percentile
from pulsecrete.structures.codes.practice import Route
from pulsecrete.structures.codes.registry import code_named
from pulsecrete.structures.conventional import Conventional
from pulsecrete.structures.conventional_notes import Withheld
from pulsecrete.structures.survey.cores import count_places

_ONE_PLACE_SPREAD = 0.05

COLUMNS = (
    "region",
    "transmission",
    "locations",
    "cores",
    "characteristic_mpa",
    "route",
    "strength_class",
    "fifth_percentile_mpa",
    "mean_velocity_m_s",
    "velocity_cov_pct",
    "drill_at",
    "reason",
)


@dataclass(frozen=True)
class Assessment:
    """One region, read in one way. Its strengths are those of a 2:1 core, or None if withheld."""

    region: str
    transmission: str
    locations: int
    cores: int
    characteristic_mpa: float | None
    route: str | None
    strength_class: str | None
    fifth_percentile_mpa: float | None
    mean_velocity_m_s: float | None
    velocity_cov_pct: float | None
    drill_at: str
    is_leading: bool = field(repr=False)  # whether the region's one strength goes with it
    why: Sequence[Note] = field(repr=False)  # the route applies, or a strength is withheld
    remarks: Sequence[Note] = field(repr=False)
    checks: Sequence[Note] = field(repr=False)  # what the routes that do not apply give
    findings: Findings = field(repr=False, compare=False)
    of_sheets: Sequence[Note] = field(default=(), repr=False)  # rows left out, and cells filled

    @property
    def exclusions(self) -> list[Note]:
        """What the user left out of the result, and why."""
        return exclusion_notes(self.findings)

    @property
    def own_notes(self) -> list[Note]:
        return list(dict.fromkeys([*self.why, *self.exclusions, *self.remarks, *self.checks]))

    @property
    def reason(self) -> str:
        return self.to_dict()["reason"]

    def to_dict(self, voice: Voice | None = None, scale: Scale | None = None) -> dict[str, Any]:
        """The columns by name, for instance for `pandas.DataFrame`."""
        voice = voice or Voice()
        row = {name: getattr(self, name) for name in COLUMNS if name != "reason"}
        row["reason"] = " ".join(map(voice.sentence, [*self.own_notes, *self.of_sheets]))
        return (scale or Scale()).record(row)


def assess_region(
    region: Sequence[Findings], problem: Note | str | None = None
) -> list[Assessment]:
    """For each way in which a region was read. `problem` is why its cores cannot be used."""
    leading = max(region, key=_claim_to_lead, default=None)
    return [_assessment(findings, leading or findings, problem) for findings in region]


def _claim_to_lead(findings: Findings) -> tuple[int, int]:
    """The region's one strength goes with the readings that have most cores, or most places."""
    return _cored_places(findings), int(findings.counts.sum())


def _cored_places(findings: Findings) -> int:
    return count_places(findings.cores.calibrating) if findings.cores else 0


def _assessment(findings: Findings, leading: Findings, problem: Note | str | None) -> Assessment:
    site, cores, results = findings.site, findings.cores, findings.conventional
    route = strength = strength_class = None
    remarks: list[Note] = []
    if problem:
        why = [notes.CoresUnusable(problem), *findings.region.obstacles()]
    elif cores is None or results is None:
        why = [notes.NO_CORES(), *findings.region.obstacles()]
    elif findings is not leading:
        why = [notes.AnswerIsElsewhere(leading.kind), *findings.region.obstacles()]
    else:
        route, why, remarks = _choose_route(results)
        if route and (characteristic := results.characteristic(route)):
            strength = characteristic.strength_mpa
            code = code_named(cores.code)
            strength_class = code.strength_class(strength, findings.survey.task.is_lightweight)
    percentile = _percentile(findings)
    if site:
        why += map(notes.NO_PERCENTILE, percentile.notes)
    remarks += [*_disagreements(findings), *_of_the_model(findings)]
    evenness = findings.uniformity
    return Assessment(
        region=findings.region.name,
        transmission=findings.kind.label,
        locations=evenness.locations,
        cores=_cored_places(findings),
        characteristic_mpa=strength,
        route=route.value if route else None,
        strength_class=strength_class,
        fifth_percentile_mpa=percentile.strength_mpa,
        mean_velocity_m_s=_known(evenness.mean_velocity_m_s),
        velocity_cov_pct=_known(evenness.velocity_cov_pct),
        drill_at="; ".join(place.label for place in _places_to_drill(findings)),
        is_leading=findings is leading,
        why=why,
        remarks=list(dict.fromkeys(remarks)),
        checks=_checks(results, route) if results and route else [],
        findings=findings,
    )


def _places_to_drill(findings: Findings) -> list[Place]:
    """The first cores, or those for want of which a result is withheld."""
    if findings.conventional is None:
        return [findings.places[position] for position in findings.next_cores]
    return [findings.region.places[row] for row in findings.conventional.to_drill]


def _choose_route(results: Conventional) -> tuple[Route | None, list[Note], list[Note]]:
    """The first route that gives a strength, why, and what else there is to say."""
    route = next((route for route in results.routes if results.characteristic(route)), None)
    withheld = [note for note in results.notes if isinstance(note, Withheld)]
    if route is None:
        return None, list(withheld), list(results.remarks)
    earlier = list(results.routes)[: list(results.routes).index(route)]
    passed_over = [
        notes.ROUTE_PASSED_OVER(other, reason)
        for other in earlier
        for reason in results.routes[other].notes
    ]
    why = [notes.RouteApplies(route, not earlier), *passed_over]
    return route, why, [*results.routes[route].notes, *results.remarks]


def _checks(results: Conventional, applying: Route) -> list[Note]:
    found: list[Note] = []
    for route, outcome in results.routes.items():
        if outcome.characteristic and route != applying:
            found += [
                notes.RouteAsCheck(route, outcome.characteristic.strength_mpa),
                *outcome.notes,
            ]
    return found


def _percentile(findings: Findings) -> FifthPercentile:
    site = findings.site
    if site is None:
        return FifthPercentile(None)
    if findings.region.obstacles():
        return FifthPercentile(None, (notes.NOT_SETTLED(),))
    strengths = findings.estimates.strength_mpa
    found = fifth_percentile(
        site, findings.readings, strengths, findings.counts, _cored_places(findings)
    )
    if found.strength_mpa is None or shape_of(site.basis) == CYLINDER:
        return found
    return FifthPercentile(found.strength_mpa * shape_factor(site.basis, CYLINDER))


def _disagreements(findings: Findings) -> list[Note]:
    """Places that were merged under one name would hide the slower behind their median."""
    positions = np.flatnonzero(findings.counts & (findings.spread > _ONE_PLACE_SPREAD)).tolist()
    labels = tuple(findings.places[position].label for position in positions)
    return [notes.SHOTS_DISAGREE(labels, _ONE_PLACE_SPREAD)] if labels else []


def _of_the_model(findings: Findings) -> list[Note]:
    if site := findings.site:
        return [note for note in site.cautions if note not in site.cores.exclusion_notes]
    return [SIMULATED_MODEL()] if findings.file.metadata.data.simulated else []


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value
