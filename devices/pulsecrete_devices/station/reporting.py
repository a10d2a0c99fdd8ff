"""Hand a project to the runtime's report."""

from pulsecrete.core.api import InputError
from pulsecrete.structures.api import Letter, Presentation
from pulsecrete.structures.report.api import Subject, Withdrawal, render_report
from pulsecrete_devices.record.projects import Project
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of


def project_report(
    record: Record,
    project: Project,
    presentation: Presentation,
    way_back: str | None = None,
    amendments: Letter | None = None,
) -> str:
    """`amendments` hold for this report only, and are not stored."""
    with record.snapshot():
        assessments = [a for region in regions_of(record, project.id) for a in region.assessments]
        if not assessments:
            raise InputError("The project has no readings yet, so there is nothing to report.")
        model = record.projects.model(project.model_id)
        letter = _letter(record, project).amended(amendments or Letter())
        subject = Subject(project.name, letter, model.name, _withdrawals(record, project))
    return "".join(render_report(assessments, subject, presentation, way_back))


def _letter(record: Record, project: Project) -> Letter:
    stored = record.pictures.of_project(project.id)
    logos = [record.pictures.get(each.id) for each in stored if each.is_logo]
    figures = [record.pictures.get(each.id) for each in stored if not each.is_logo]
    return Letter(project.details, logos[0] if logos else None, figures)


def _withdrawals(record: Record, project: Project) -> list[Withdrawal]:
    readings = [
        Withdrawal(each.place, each.inputs, None, each.withdrawal_reason, bool(each.replaced_by))
        for each in record.readings.withdrawn(project.id)
    ]
    listed_as_excluded = record.sources.cores_excluded_by_sheets()
    cores = [
        Withdrawal(core.place, {}, core.specimen.measured_mpa, core.withdrawal_reason)
        for core in record.cores.of_project(project.id)
        if core.withdrawal_reason and core.id not in listed_as_excluded
    ]
    return readings + cores
