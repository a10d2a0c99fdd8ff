"""Keep on record what the station has said: each calibration, and the estimates under it."""

from collections.abc import Collection, Iterator

import msgspec

from pulsecrete.core.api import Estimate, Transmission, Voice
from pulsecrete.structures.api import Findings
from pulsecrete_devices.record.history import NewEstimate, StoredCalibration
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import (
    FetchedRegion,
    fetch_region,
    regions_around,
    regions_of,
)

_VOICE = Voice()
_NO_CORES = "null"


def log_arrivals(record: Record, reading_ids: Collection[int], place_ids: Collection[int]) -> None:
    """Estimate new readings, after a change at their places."""
    for region in regions_around(record, place_ids).values():
        if _log_calibrations(record, region):
            _log_places(record, FetchedRegion(record, region.stored))
        calibrations = {f.kind: calibration_id(record, region, f) for f in region.findings}
        for shot in region.shots(reading_ids):
            model_and_calibration = (region.stored_model.id, calibrations[shot.findings.kind])
            estimate = _new_estimate(
                shot.place_id, *model_and_calibration, shot.velocity_m_s, shot.estimate
            )
            record.history.add_receipt(shot.reading_id, estimate)


def log_region(record: Record, region: FetchedRegion) -> None:
    """Estimate a whole region, after a change of its cores or its model."""
    _log_calibrations(record, region)
    _log_places(record, region)


def log_regions(record: Record, *region_ids: int) -> None:
    for region_id in dict.fromkeys(region_ids):
        log_region(record, fetch_region(record, region_id))


def log_project(record: Record, project_id: int) -> None:
    for region in regions_of(record, project_id):
        log_region(record, region)


def calibration_id(record: Record, region: FetchedRegion, findings: Findings) -> int | None:
    latest = record.history.latest_calibration(region.stored.id, findings.kind)
    return latest[0] if latest and findings.site else None


def _log_calibrations(record: Record, region: FetchedRegion) -> bool:
    """Returns whether any has changed."""
    sites = {findings.kind: findings.site for findings in region.findings}
    has_changed = False
    for kind in Transmission:
        latest = record.history.latest_calibration(region.stored.id, kind)
        site = sites.get(kind)
        if latest is None and site is None:
            continue
        cores = msgspec.json.encode(site.cores).decode() if site else _NO_CORES
        now = StoredCalibration(region.stored_model.id, cores, str(region.problem or ""))
        if latest is None or latest[1] != now:
            record.history.add_calibration(region.stored.id, kind, now)
            has_changed = True
    return has_changed


def _log_places(record: Record, region: FetchedRegion) -> None:
    def estimates(findings: Findings) -> Iterator[NewEstimate]:
        model_and_calibration = (region.stored_model.id, calibration_id(record, region, findings))
        places = zip(map(int, region.ids_of(findings)), map(float, findings.velocity), strict=True)
        for position, (place_id, velocity) in enumerate(places):
            yield _new_estimate(
                place_id, *model_and_calibration, velocity, findings.estimates.at(position)
            )

    for findings in region.findings:
        record.history.add_estimates(estimates(findings))


def _new_estimate(
    place_id: int, model_id: int, calibration: int | None, velocity: float, estimate: Estimate
) -> NewEstimate:
    calibration = calibration if estimate.cores else None
    return NewEstimate(place_id, model_id, calibration, velocity, **estimate.to_dict(_VOICE))
