"""The report, as one self-contained page."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import jinja2
import numpy as np

from pulsecrete.core.places import Place
from pulsecrete.core.scale import Scale
from pulsecrete.core.specimens import SQUAT_FACTOR, scale_for
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS
from pulsecrete.core.tasks.pulse_rules import USUAL_VELOCITY
from pulsecrete.structures.assessment.answer import Assessment
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.report import audience
from pulsecrete.structures.report.environment import TEMPLATES, configure, list_dates
from pulsecrete.structures.report.letter import Letter
from pulsecrete.structures.report.sections import MOST_PLACES, Section, bounds_of_rebound_alone
from pulsecrete.structures.report.settings import Presentation
from pulsecrete.structures.report.visits import survey_dates
from pulsecrete.structures.survey import defects, obstacles
from pulsecrete.structures.voices import REPORT

PRINT_SCRIPT = 'document.getElementById("print").onclick = () => window.print();'


class Withdrawal(NamedTuple):
    """A reading or a core that was taken back, and counts nowhere."""

    place: Place
    inputs: Mapping[str, float]  # of a reading
    measured_mpa: float | None  # of a core
    reason: str
    is_replaced: bool = False


class Subject(NamedTuple):
    """What the report is about."""

    project: str
    letter: Letter
    model_name: str
    withdrawals: Sequence[Withdrawal] = ()


def render_report(
    assessments: Sequence[Assessment],
    subject: Subject,
    presentation: Presentation,
    way_back: str | None = None,
) -> Iterator[str]:
    """In pieces, as its pictures may be large.

    `way_back` is the address of the page that the report was opened from, if any.
    """
    kinds = Counter(answer.region for answer in assessments)
    sections = [Section(answer, kinds[answer.region] > 1) for answer in assessments]
    findings = [answer.findings for answer in assessments]
    results = next(filter(None, (each.conventional for each in findings)), None)
    return report_template().generate(
        sections=sections,
        subject=subject,
        letter=subject.letter,
        dates=list_dates(survey_dates(findings)),
        tests=_tests_made(findings),
        bounds_of_rebound_alone=bounds_of_rebound_alone(findings),
        presentation=presentation,
        metadata=findings[0].file.metadata,
        code=assessments[0].code,
        conversion=results.cores.conversion if results else None,
        voice=presentation.speaking(REPORT),
        result_scale=presentation.result_scale,
        unit_scale=Scale(presentation.unit),
        way_back=way_back,
    )


def _tests_made(regions: Sequence[Findings]) -> set[str]:
    """By name, at a place or at a core. The method leaves out any other."""
    columns = set()
    for findings in regions:
        shots = findings.survey.shots.numbers
        columns |= {name for name, values in shots.items() if not np.isnan(values).all()}
        columns |= {name for core in findings.region.cores for name in core.reading}
    return {test.name for test in INDIRECT_TESTS if test.column.name in columns}


@cache
def report_template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(TEMPLATES)
    environment = configure(jinja2.Environment(loader=loader, autoescape=True))
    environment.globals |= {
        "MOST_PLACES": MOST_PLACES,
        "PRINT_SCRIPT": PRINT_SCRIPT,
        "LIMITS": {
            "too_slow": USUAL_VELOCITY[0],
            "far_slower": defects.FAR_SLOWER_M_S,
            "far_slower_gap": f"{defects.FAR_SLOWER_GAP:.0%}",
            "below_cores": f"{obstacles.FURTHEST_BELOW_CORES:.0%}",
            "indirect_allowance": obstacles.INDIRECT_ALLOWANCE_M_S,
            "far_slower_share": f"{defects.FAR_SLOWER_SHARE:.0%}",
        },
        "for_client": audience.for_client,
        "of_working": audience.of_working,
        "of_sources": audience.of_sources,
        "scale_for": scale_for,
        "SQUAT_FACTOR": SQUAT_FACTOR,
    }
    return environment.get_template("report.html")
