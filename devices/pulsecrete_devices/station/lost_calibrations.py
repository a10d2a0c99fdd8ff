"""Ask before a change that would leave a calibrated region with no calibration."""

from collections.abc import Iterator
from contextlib import contextmanager

from pulsecrete.core.api import InputError, Transmission, region_key
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.notes import WouldLoseCalibration
from pulsecrete_devices.station.regions import fetch_region


@contextmanager
def asking_first(record: Record, *project_ids: int, is_agreed: bool = False) -> Iterator[None]:
    """For use within a transaction. The projects may be merged meanwhile."""
    before = {} if is_agreed else {each: _calibrated(record, each) for each in set(project_ids)}
    yield
    lost: set[str] = set()
    for project_id, calibrated in before.items():
        if calibrated:
            now = _calibrated(record, record.projects.get(project_id).id)
            lost |= {name for key, name in calibrated.items() if key not in now}
    if lost:
        raise InputError(WouldLoseCalibration(tuple(sorted(lost))))


def _calibrated(record: Record, project_id: int) -> dict[tuple[str, Transmission], str]:
    """Each calibrated region's name, by its key and its kind of transmission."""
    cores = record.cores.of_project(project_id)
    regions = (fetch_region(record, each) for each in {core.region_id for core in cores})
    return {
        (region_key(region.stored.name), findings.kind): region.stored.name
        for region in regions
        for findings in region.findings
        if findings.site
    }
