"""A project's report, as one self-contained page."""

from functools import cache
from itertools import islice

import jinja2

from pulsecrete.errors import InputError
from pulsecrete.voices import REPORT
from pulsecrete_devices.record.projects import Project
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of
from pulsecrete_devices.web.rendering import WEB, configure
from pulsecrete_devices.web.views import RegionView

MOST_ROWS = 2000  # of a region's places and of its readings; the exports have them all


def render_report(record: Record, project: Project) -> str:
    """Call it inside a snapshot of the record."""
    fetched = list(regions_of(record, project.id))
    regions = [RegionView(region, findings) for region in fetched for findings in region.findings]
    if not regions:
        raise InputError("The project has no readings yet, so there is nothing to report.")
    readings = record.readings.of_project(project.id)
    return _template().render(
        project=project,
        regions=regions,
        readings=list(islice(readings, MOST_ROWS + 1)),
        model=fetched[0].model,
        model_name=fetched[0].stored_model.name,
        most_rows=MOST_ROWS,
        style=(WEB / "static" / "station.css").read_text(encoding="utf-8"),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(WEB / "templates"), autoescape=True
    )
    return configure(environment, REPORT).get_template("report.html")
