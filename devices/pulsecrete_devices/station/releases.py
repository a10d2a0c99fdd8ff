"""Carry a record over from a released model to the shipped one of that name."""

from pulsecrete import load
from pulsecrete.calibration.api import REFITTED
from pulsecrete.core.api import RELEASED, Note
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station


def refit_released(record: Record, record_name: str) -> Note | None:
    """Put the successor of a released model in service, and return the note that says so.

    It happens once, so that whoever goes back to the released file may keep it.
    """
    projects = record.projects
    if projects.state().model_id is None:
        return None
    name = RELEASED.get(projects.model(None).checksum)
    if name is None or projects.has_model(load(name).metadata.checksum):
        return None
    Station(record).use_model(name)
    return REFITTED(record_name, name)
