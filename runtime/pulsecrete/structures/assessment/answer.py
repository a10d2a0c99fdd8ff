"""A region's answer: its one characteristic strength, the model's 5% point, and the reasons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pulsecrete.core.arrays import none_if_nan
from pulsecrete.core.modelfile.notes import SIMULATED_MODEL
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.places import Place
from pulsecrete.core.scale import Scale
from pulsecrete.core.tasks.condition import CONDITION, conditions
from pulsecrete.structures.assessment import notes
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.assessment.percentile import fifth_percentile
from pulsecrete.structures.assessment.verdict import judge_region
from pulsecrete.structures.codes.practice import CodeOfPractice, Conclusion, Verdict
from pulsecrete.structures.codes.registry import DEFAULT_CODE, code_named
from pulsecrete.structures.conventional import Conventional
from pulsecrete.structures.notes import Withheld
from pulsecrete.structures.survey.obstacles import unsettled
from pulsecrete.structures.survey.regions import Region

_ONE_PLACE_SPREAD = 0.05

# A code of practice's own columns stand between these.
_FIRST_COLUMNS = ("region", "transmission", "locations", "cores", "characteristic_mpa", "route")
_LAST_COLUMNS = (
    "design_strength_mpa",
    "verdict",
    "fifth_percentile_mpa",
    "mean_velocity_m_s",
    "velocity_cov_pct",
    "drill_at",
)


@dataclass(frozen=True)
class Assessment:
    """One region, read in one way. Its strengths are those of a 2:1 core, or None if withheld.

    Its code of practice's own columns, such as `strength_class`, are attributes too.
    """

    region: str
    transmission: str  # empty for rebound numbers alone
    locations: int
    cores: int
    characteristic_mpa: float | None
    route: str | None
    code_columns: dict[str, str | float | None]
    design_strength_mpa: float | None  # the one that is specified
    verdict: str | None  # "meets" or "fails"
    fifth_percentile_mpa: float | None
    mean_velocity_m_s: float | None
    velocity_cov_pct: float | None
    drill_at: str
    code: CodeOfPractice = field(repr=False, compare=False)
    statement: Note | None = field(repr=False)  # the code's conclusion, in words
    judgement: Verdict | None = field(repr=False)  # the verdict in words, with its working
    is_leading: bool = field(repr=False)  # whether the region's one strength goes with it
    why: Sequence[Note] = field(repr=False)  # why the route applies, or why a strength is withheld
    remarks: Sequence[Note] = field(repr=False)
    checks: Sequence[Note] = field(repr=False)  # what the routes that do not apply give
    findings: Findings = field(repr=False, compare=False)
    of_sheets: Sequence[Note] = field(default=(), repr=False)  # rows left out, and cells filled

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("code_columns", ()):  # unpickling asks before it is set
            raise AttributeError(name)
        return self.code_columns[name]

    @property
    def exclusions(self) -> list[Note]:
        """The places and the cores that the user left out, and why, and any damage."""
        of_cores = self.findings.cores.exclusion_notes if self.findings.cores else []
        return [*_excluded_places(self.findings.region), *of_cores, *_damage(self.findings)]

    @property
    def own_notes(self) -> list[Note]:
        verdict = [self.judgement.statement, *self.judgement.working] if self.judgement else []
        return list(
            dict.fromkeys([*self.why, *verdict, *self.exclusions, *self.remarks, *self.checks])
        )

    @property
    def reason(self) -> str:
        return self.to_dict()["reason"]

    def to_dict(self, voice: Voice | None = None, scale: Scale | None = None) -> dict[str, Any]:
        """The columns by name, for instance for `pandas.DataFrame`."""
        voice = voice or Voice()
        names = (*_FIRST_COLUMNS, *self.code_columns, *_LAST_COLUMNS)
        row = {name: getattr(self, name) for name in names}
        row["reason"] = " ".join(map(voice.sentence, [*self.own_notes, *self.of_sheets]))
        return (scale or Scale()).record(row)


def assess_region(
    region: Sequence[Findings],
    problem: Note | str | None = None,
    specified_mpa: float | None = None,
) -> list[Assessment]:
    """For each way in which a region was read. `problem` is why its cores cannot be used.

    `specified_mpa` is stated for the region as a whole, beside any strength on its sheets.
    """
    leading = max(region, key=_amount_of_evidence, default=None)
    return [
        _assessment(findings, leading or findings, problem, specified_mpa) for findings in region
    ]


def _amount_of_evidence(findings: Findings) -> tuple[int, int]:
    """The region's one strength goes with the readings that have most cores, or most places."""
    return findings.cored_places, int(findings.counts.sum())


def _assessment(
    findings: Findings, leading: Findings, problem: Note | str | None, stated_mpa: float | None
) -> Assessment:
    site, cores, results = findings.site, findings.cores, findings.conventional
    code = code_named(cores.code if cores else DEFAULT_CODE)
    route = strength = None
    conclusion = Conclusion()
    remarks: list[Note] = []
    if problem:
        why = [notes.CORES_UNUSABLE(problem), *unsettled(findings.region)]
    elif results is None:
        why = [notes.NO_CORES(), *unsettled(findings.region)]
    elif findings is not leading:
        elsewhere = notes.ANSWER_IS_ELSEWHERE(code.wording.strength, leading.kind.label)
        why = [elsewhere, *unsettled(findings.region)]
    else:
        route, conclusion = results.route, results.conclusion
        why, remarks = _reasons(results)
        strength = results.strength_mpa or None
    specified = judgement = None
    if findings is leading:
        specified, judgement = judge_region(findings, strength, code.wording.strength, stated_mpa)
    percentile = fifth_percentile(findings, site) if site and len(findings.places) else None
    if isinstance(percentile, Note):
        why.append(notes.NO_PERCENTILE(percentile))
        percentile = None
    remarks += [*_scattered_shots(findings), *_model_cautions(findings)]
    uniformity = findings.uniformity
    unpaired = cores.unpaired if cores and findings is leading else ()
    has_pulse = findings.region.kinds and not findings.is_rebound_alone
    return Assessment(
        region=findings.region.name,
        transmission=findings.kind.label if has_pulse else "",
        locations=uniformity.locations,
        cores=findings.cored_places + len({core.place_key for core in unpaired}),
        characteristic_mpa=strength,
        route=str(route) if route else None,
        code_columns={name: conclusion.cells.get(name) for name in code.columns},
        design_strength_mpa=specified,
        verdict=judgement.label if judgement else None,
        fifth_percentile_mpa=percentile,
        mean_velocity_m_s=none_if_nan(uniformity.mean_velocity_m_s),
        velocity_cov_pct=none_if_nan(uniformity.velocity_cov_pct),
        drill_at="; ".join(place.label for place in _places_to_drill(findings)),
        code=code,
        statement=conclusion.statement,
        judgement=judgement,
        is_leading=findings is leading,
        why=why,
        remarks=list(dict.fromkeys(remarks)),
        checks=_checks(results, route) if results and route else [],
        findings=findings,
    )


def _places_to_drill(findings: Findings) -> list[Place]:
    """Where to take the first cores, or the further ones that a withheld result needs."""
    if findings.conventional is None:
        return [findings.places[position] for position in findings.next_cores]
    return [findings.region.places[row] for row in findings.conventional.to_drill]


def _reasons(results: Conventional) -> tuple[list[Note], list[Note]]:
    """Why the route applies or none does, and the other remarks."""
    route = results.route
    if route is None:
        return [note for note in results.notes if isinstance(note, Withheld)], list(results.remarks)
    earlier = list(results.routes)[: list(results.routes).index(route)]
    passed_over = [
        notes.ROUTE_PASSED_OVER(other, reason)
        for other in earlier
        for reason in results.routes[other].notes
    ]
    why = [notes.RouteApplies(route, not earlier), *passed_over] if len(results.routes) > 1 else []
    return why, [*results.routes[route].notes, *results.remarks]


def _checks(results: Conventional, applying: str) -> list[Note]:
    found: list[Note] = []
    for route, outcome in results.routes.items():
        if outcome.characteristic and route != applying:
            found.append(notes.ROUTE_AS_CHECK(route, outcome.characteristic.strength_mpa))
            found += outcome.notes
    return found


def _scattered_shots(findings: Findings) -> list[Note]:
    """Shots that differ widely may be of two places, whose median would hide the slower."""
    positions = np.flatnonzero(findings.counts & (findings.spread > _ONE_PLACE_SPREAD)).tolist()
    labels = tuple(findings.places[position].label for position in positions)
    return [notes.SHOTS_DISAGREE(labels, _ONE_PLACE_SPREAD)] if labels else []


def _model_cautions(findings: Findings) -> list[Note]:
    if site := findings.site:
        said_already = set(site.cores.exclusion_notes)
        return [note for note in site.cautions if note not in said_already]
    return [SIMULATED_MODEL()] if findings.file.metadata.data.simulated else []


def _damage(findings: Findings) -> Iterator[Note]:
    codes = conditions(findings.readings, findings.file.envelope.names) * findings.counts
    for code in np.unique(codes[codes > 0]).tolist():
        labels = findings.places.take(np.flatnonzero(codes == code)).labels
        yield notes.DAMAGED_PLACES(CONDITION.spelt(code), tuple(labels))


def _excluded_places(region: Region) -> list[Note]:
    rows_of_place = defaultdict(list)  # it has a row for each way in which it was read
    for row in np.flatnonzero(region.is_excluded).tolist():
        rows_of_place[region.label(row)].append(row)
    places = tuple(_excluded(region, label, rows) for label, rows in rows_of_place.items())
    found: list[Note] = [notes.PlacesExcluded(places)] if places else []
    if cored := region.labels(region.is_excluded & region.is_cored):
        found.append(notes.CORE_AT_EXCLUDED_PLACE(cored))
    return found


def _excluded(region: Region, label: str, rows: list[int]) -> notes.ExcludedPlace:
    velocities = region.velocity[rows]
    return notes.ExcludedPlace(
        label,
        tuple(velocities[~np.isnan(velocities)].tolist()),
        bool(region.possible_defect[rows].any()),
        region.places[rows[0]].exclusion,
        none_if_nan(region.rebound[rows[0]]),
    )
