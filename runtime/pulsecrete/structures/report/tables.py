"""An assessment as tables: of regions, elements, cores, places and shots."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE, BASIS, CORE_ID, REMARKS
from pulsecrete.core.notes import Voice
from pulsecrete.core.places import Place
from pulsecrete.core.scale import Scale
from pulsecrete.core.specimens import CORE_FACTOR, CYLINDER
from pulsecrete.core.tasks.pulse import PATH, TIME, VELOCITY, ZERO_OFFSET
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.reading.dates import DATE, DAY, UNDATED, date_cells
from pulsecrete.sheets.writing.writer import to_columns
from pulsecrete.structures.assessment.answer import Assessment
from pulsecrete.structures.report.settings import Presentation
from pulsecrete.structures.survey.columns import REFUSED_REBOUND, X, Y
from pulsecrete.structures.survey.cores import distinct

Columns = dict[str, Any]  # each an array of numbers or a list of texts


class Tables:
    """Each table comes as a block of columns for each assessment that has rows for it."""

    def __init__(
        self, assessments: Sequence[Assessment], voice: Voice, presentation: Presentation
    ) -> None:
        self._assessments, self._voice, self._presentation = assessments, voice, presentation

    def blocks(self, name: str) -> list[Columns]:
        """Of one of NAMES."""
        if name == "regions":  # a row each, so that one block holds them all
            return [_columns(list(map(self._region, self._assessments)))]
        builders = {
            "elements": self._elements,
            "cores": self._cores,
            "places": self._places,
            "shots": self._shots,
        }
        blocks = filter(None, map(builders[name], self._assessments))
        return list(map(Scale(self._presentation.unit).record, blocks))

    def _region(self, assessment: Assessment) -> dict[str, Any]:
        scale = self._presentation.result_scale
        row = assessment.to_dict(self._voice, scale)
        row["basis"] = scale.specimen
        row["reason"] = row.pop("reason")  # the long one goes last
        return row

    def _elements(self, assessment: Assessment) -> Columns:
        elements = assessment.findings.uniformity_by_element
        return _columns([_heading(assessment) | element._asdict() for element in elements])

    def _cores(self, assessment: Assessment) -> Columns:
        given = assessment.findings.cores
        if given is None:
            return {}
        cores, lacking = given.calibrating, []
        if assessment.is_leading:
            cores, lacking = [*cores, *given.unpaired], distinct(given.unconverted)
        if not cores and not lacking:
            return {}
        converted = given.converted(cores, self._presentation.output_basis or CYLINDER)
        unknown = [math.nan] * len(lacking)
        factors, strengths = [*converted.factors, *unknown], [*converted.strengths, *unknown]
        cores = [*cores, *lacking]
        rows = [
            _heading(assessment)
            | {"element": core.element, "location": core.location}
            | {CORE_ID.name: core.laboratory_number, REMARKS.name: core.remarks}
            | {VELOCITY.name: core.inputs.get(VELOCITY.name), REBOUND.name: core.rebound}
            | {"core_length_mm": core.length_mm, "core_diameter_mm": core.diameter_mm}
            | {"measured_mpa": core.measured_mpa, "factor": factor, "converted_mpa": strength}
            | {CORE_FACTOR.name: core.factor}
            | {"converted_to": self._presentation.result_scale.specimen}
            | {BASIS.name: "" if core.length_mm else given.basis}  # of what was crushed
            for core, factor, strength in zip(cores, factors, strengths, strict=True)
        ]
        return _columns(rows) | _dates(assessment, lambda: [core.date for core in cores])

    def _places(self, assessment: Assessment) -> Columns:
        findings = assessment.findings
        readings = findings.readings
        columns = _named(assessment, findings.places)
        columns |= {name: readings.column(name) for name in (X.name, Y.name)}
        columns["shots"] = findings.survey.values.shots[findings.rows]
        columns |= {VELOCITY.name: findings.velocity, REBOUND.name: readings.column(REBOUND.name)}
        columns["possible_defect"] = findings.possible_defect.astype(int)
        columns["refused_shots"] = findings.region.has_refused_reading[findings.rows].astype(int)
        columns |= _refused_rebounds(assessment, readings.column(REFUSED_REBOUND.name))
        columns["exclusion_reason"] = [place.exclusion for place in findings.places]
        scale = self._presentation.scale(findings.basis)
        columns |= scale.record(findings.estimates.to_dict(self._voice))
        return columns | {"basis": [scale.specimen] * len(findings.places)}

    def _shots(self, assessment: Assessment) -> Columns:
        findings = assessment.findings
        shots = findings.survey.shots
        places = [findings.places[position] for position in findings.shot_positions.tolist()]
        names = (PATH.name, TIME.name, ZERO_OFFSET.name, VELOCITY.name, AGE, REBOUND.name)
        columns: Columns = {name: shots.column(name)[findings.shots] for name in names}
        columns |= _refused_rebounds(assessment, shots.column(REFUSED_REBOUND.name)[findings.shots])
        counts = findings.survey.values.counts[findings.shots].astype(int)
        columns |= _dates(assessment, lambda: date_cells(shots, findings.shots))
        if remarks := shots.texts.get(REMARKS.name):
            columns[REMARKS.name] = [remarks[shot] for shot in findings.shots.tolist()]
        return _named(assessment, places) | columns | {"counts": counts}


NAMES = ("regions", "elements", "cores", "places", "shots")


def _heading(assessment: Assessment) -> dict[str, Any]:
    return {"region": assessment.region, "transmission": assessment.transmission}


def _dates(assessment: Assessment, cells: Callable[[], list[str]]) -> Columns:
    """A column of dates, if the survey has any."""
    if DAY not in assessment.findings.survey.shots.numbers:
        return {}
    return {DATE.name: [cell or UNDATED for cell in cells()]}


def _refused_rebounds(assessment: Assessment, marks: Floats) -> Columns:
    """A column of them, if the survey has any, so that the table reads back the same."""
    has_any = REFUSED_REBOUND.name in assessment.findings.survey.shots.numbers
    return {REFUSED_REBOUND.name: marks} if has_any else {}


def _named(assessment: Assessment, places: Sequence[Place]) -> Columns:
    columns = {name: [cell] * len(places) for name, cell in _heading(assessment).items()}
    columns["element"] = [place.element for place in places]
    return columns | {"location": [place.location for place in places]}


def _columns(rows: Sequence[dict[str, Any]]) -> Columns:
    return dict(zip(rows[0], to_columns(rows), strict=True)) if rows else {}
