"""Hand a project to the runtime's report."""

from pulsecrete.core.api import InputError
from pulsecrete.structures.api import Presentation
from pulsecrete.structures.report.api import Subject, Withdrawal, render_report
from pulsecrete_devices.record.projects import Project
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of


def project_report(
    record: Record, project: Project, presentation: Presentation, way_back: str | None = None
) -> str:
    with record.snapshot():
        assessments = [a for region in regions_of(record, project.id) for a in region.assessments]
        if not assessments:
            raise InputError("The project has no readings yet, so there is nothing to report.")
        model = record.projects.model(project.model_id)
        subject = Subject(project.name, project.details, model.name, _withdrawals(record, project))
    return render_report(assessments, subject, presentation, way_back)


def _withdrawals(record: Record, project: Project) -> list[Withdrawal]:
    readings = [
        Withdrawal(each.place, each.inputs, None, each.withdrawal_reason, bool(each.replaced_by))
        for each in record.readings.withdrawn(project.id)
    ]
    cores = [
        Withdrawal(core.place, {}, core.specimen.measured_mpa, core.withdrawal_reason)
        for core in record.cores.of_project(project.id)
        if core.withdrawal_reason
    ]
    return readings + cores
