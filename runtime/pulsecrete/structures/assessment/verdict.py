"""Whether a region meets its specified strength, by its code of practice's rule."""

import numpy as np

from pulsecrete.core.columns import SPECIFIED
from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.codes.practice import Verdict

_SAME_STRENGTH = 1.005  # 27.6 MPa is 4,000 psi

VERDICT_NEEDS_FACTOR = Template(
    "verdict_needs_factor",
    "specified_mpa",
    "no verdict on the specified {specified_mpa:strength}, as it depends on a core with no factor",
)
NO_STRENGTH_TO_JUDGE = Template(
    "no_strength_to_judge",
    "specified_mpa strength",
    "no verdict on the specified {specified_mpa:strength}, as there is no {strength}",
)


class SpecifiedStrengthsDiffer(Note, frozen=True):
    code = "specified_strengths_differ"
    strengths_mpa: tuple[float, ...]

    def finding(self, voice: Voice) -> str:
        strengths = voice.listing([voice.strength(mpa) for mpa in self.strengths_mpa])
        return f"no verdict, as the region's specified strengths differ ({strengths})"

    def advice(self, voice: Voice) -> str:
        return "correct them, or give each concrete a region of its own"


def judge_region(
    findings: Findings, strength_mpa: float | None, term: str, stated_mpa: float | None
) -> tuple[float | None, Verdict | None]:
    """Its one specified strength and the verdict, which is None if no strength is specified.

    `strength_mpa` is the strength that applies, `term` the code's name for it, and `stated_mpa`
    a specified strength that is stated for the region as a whole.
    """
    strengths = sorted({*_on_sheets(findings), *filter(None, [stated_mpa])})
    if not strengths:
        return None, None
    specified = strengths[-1]
    if specified > _SAME_STRENGTH * strengths[0]:
        return None, Verdict(None, SpecifiedStrengthsDiffer(tuple(strengths)))
    results = findings.conventional
    if strength_mpa is None or results is None or results.evidence is None:
        return specified, Verdict(None, NO_STRENGTH_TO_JUDGE(specified, term))
    verdict = results.code.judge(results.evidence, strength_mpa, specified)
    others = {
        other.code.judge(other.evidence, other.strength_mpa, specified).meets
        for other in results.with_other_factors
        if other.evidence
    }
    if verdict.meets is not None and others - {verdict.meets}:
        return specified, Verdict(None, VERDICT_NEEDS_FACTOR(specified))
    return specified, verdict


def _on_sheets(findings: Findings) -> list[float]:
    """At its cores, and at every shot of a place that is not excluded, however it was read."""
    survey, region = findings.survey, findings.region
    is_own = ~region.is_stray & ~region.is_excluded
    at_shots = survey.shots.column(SPECIFIED)[survey.shot_groups.to_rows(is_own)]
    cores = findings.cores.given if findings.cores else ()
    at_cores = [core.specified_mpa or core.inputs.get(SPECIFIED) for core in cores]
    return [*np.unique(at_shots[~np.isnan(at_shots)]).tolist(), *filter(None, at_cores)]
