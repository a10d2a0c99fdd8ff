"""Refuse, within a transaction, a change that would cost a region its calibration."""

from collections.abc import Iterator
from contextlib import contextmanager

from pulsecrete.core.api import InputError, Transmission, region_key
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.notes import CoresWouldBeUnusable, WouldLoseCalibration
from pulsecrete_devices.station.regions import cored_part_of, fetch_region


@contextmanager
def guarding_cores(record: Record, *region_ids: int) -> Iterator[None]:
    """Refuse a change after which the cores of one of these regions could no longer be used."""
    before = [cored_part_of(record, each) for each in dict.fromkeys(region_ids)]
    yield
    for old in before:
        if old.problem:
            continue
        new = cored_part_of(record, old.stored.id)
        if new.problem:
            raise InputError(CoresWouldBeUnusable(new.stored.name, new.problem.cause))
        if old.has_surveyed_cores and new.has_placed_cores and not new.has_surveyed_cores:
            raise InputError(CoresWouldBeUnusable(new.stored.name, "no reading would be left"))


@contextmanager
def guarding_calibrations(
    record: Record, *project_ids: int, is_agreed: bool = False
) -> Iterator[None]:
    """For a change of settings or of model, unless the user has agreed. It may merge projects."""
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
