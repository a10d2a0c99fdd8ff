"""Look-ups that commands and the API share."""

from typing import Any

from pulsecrete.errors import InputError
from pulsecrete_devices.record.database import Record

SUMMARY = (
    "location", "velocity_m_s", "strength_mpa", "lower_mpa", "upper_mpa", "status", "cores",
    "reason", "id", "location_id", "withdrawal_reason",
)  # fmt: skip


def shot_summary(record: Record, reading_id: int) -> dict[str, Any]:
    """A reading with the estimate that it got on arrival."""
    return dict(record.row(f"SELECT {', '.join(SUMMARY)} FROM shots WHERE id = ?", reading_id))


def find_project(record: Record, name: str | None) -> int:
    """A project's id by its name, or for None the current one's."""
    if name is None:
        return record.state()["project_id"]
    projects = {row["name"]: row["id"] for row in record.rows("SELECT * FROM projects")}
    if name not in projects:
        raise InputError(f"There is no project {name!r}. The projects: {', '.join(projects)}.")
    return projects[name]
