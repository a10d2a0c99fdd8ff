"""A project's report, as one self-contained page."""

from functools import cache

import jinja2

from pulsecrete.errors import InputError
from pulsecrete_devices.record.database import Record
from pulsecrete_devices.rendering import WEB, configure
from pulsecrete_devices.survey import project_of, regions_of

MOST_ROWS = 2000  # of a region's locations and of its readings; the exports have them all


def render_report(record: Record, project_id: int) -> str:
    """Call it inside a snapshot of the record."""
    regions = regions_of(record, project_id)
    if not regions:
        raise InputError("The project has no readings yet, so there is nothing to report.")
    query = """SELECT s.* FROM shots s CROSS JOIN locations l ON l.id = s.location_id
        WHERE s.region_id = ? AND l.transmission = ? ORDER BY s.id LIMIT ?"""
    return _template().render(
        project=project_of(record, project_id),
        regions=regions,
        shots={
            r.key: record.rows(query, r.id, r.transmission, MOST_ROWS + 1).fetchall()
            for r in regions
        },
        estimator=regions[0].estimator,
        most_rows=MOST_ROWS,
        style=(WEB / "static" / "station.css").read_text(encoding="utf-8"),
    )


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(WEB / "templates")
    return configure(jinja2.Environment(loader=loader, autoescape=True)).get_template("report.html")
