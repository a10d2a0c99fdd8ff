"""A project's tables, as CSV, JSON or xlsx. `calibrate` and `assess` read them back."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pulsecrete.core.api import COLUMNS as ESTIMATE
from pulsecrete.core.api import Column, Note, Place, Task, Voice, as_typed, cols
from pulsecrete.sheets.api import DATE, UNDATED, date_cell, to_columns, write_table
from pulsecrete.structures.api import Core, survey_cols
from pulsecrete_devices.record.history import PastCalibration, PastEstimate
from pulsecrete_devices.record.projects import Project
from pulsecrete_devices.record.readings import StoredReading
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.intake import reading_form, unread_cells
from pulsecrete_devices.station.logbook import calibration_id
from pulsecrete_devices.station.regions import open_model, regions_of

_ROWS_PER_BLOCK = 1024
_PLACE = ("location", "element", "region")
_CORRECTED = "corrected_rebound"
_ANGLE = (cols.HAMMER_ANGLE.name, _CORRECTED)
_OF_A_CORE = (cols.REINFORCEMENT, cols.CORE_MOISTURE)
_PROVENANCE = ("model", "calibration_id")

Row = dict[str, Any]
ExportTable = tuple[Iterable[str], Iterable[Row]]  # a row may lack some of the header's names


def export_table(
    record: Record, name: str, project: Project, path: Path, unit: str | None = None
) -> None:
    """Write one of TABLES, in the format that the path's ending names.

    It is in the project's units, or in those that go with `unit`.
    """
    if unit:
        shown = replace(project.settings.presentation, unit=unit)
        project = project._replace(settings=replace(project.settings, presentation=shown))
    scale = _voice(project).scale
    with record.snapshot():
        task = open_model(record, record.projects.model(project.model_id)).task
        names, unmarked = TABLES[name](record, project, reading_form(task).task)
        header = list(dict.fromkeys([*names, "project"]))
        rows = (row | {"project": project.name} for row in _marking_undated(unmarked))

        def blocks() -> Iterator[list[Any]]:
            while part := list(islice(rows, _ROWS_PER_BLOCK)):
                records = [{name: row.get(name) for name in header} for row in part]
                yield to_columns(scale.records(records))

        write_table(scale.names(header), blocks(), output=path)


def _voice(project: Project) -> Voice:
    return project.settings.presentation.speaking(Voice())


def _marking_undated(rows: Iterable[Row]) -> Iterator[Row]:
    """Read back, an empty cell would take the date above it."""
    follows_a_date = False
    for row in rows:
        follows_a_date = follows_a_date or bool(row.get(DATE.name))
        yield row | {DATE.name: row.get(DATE.name) or UNDATED} if follows_a_date else row


def _with_todays_estimates(record: Record, project: Project) -> Iterator[tuple[StoredReading, Row]]:
    """Each reading with its estimate, unless withdrawn. They come in blocks, to save memory."""
    regions = {region.stored.id: region for region in regions_of(record, project.id)}
    readings, voice = record.readings.of_project(project.id), _voice(project)
    while block := list(islice(readings, _ROWS_PER_BLOCK)):
        today: dict[int, Row] = {}
        for region in (regions[region_id] for region_id in {each.region_id for each in block}):
            calibration_ids = {f.kind: calibration_id(record, region, f) for f in region.findings}
            for shot in region.shots([each.id for each in block]):
                of_place = shot.findings.estimates.at(shot.place_position)
                today[shot.reading_id] = shot.estimate.to_dict(voice) | {
                    "model": region.stored_model.checksum,
                    "calibration_id": calibration_ids[shot.findings.kind]
                    if shot.estimate.cores
                    else None,
                    "location_strength_now_mpa": of_place.strength_mpa,
                    "location_status_now": of_place.status,
                }
        yield from ((reading, today.get(reading.id, {})) for reading in block)


def _readings(record: Record, project: Project, task: Task) -> ExportTable:
    rows = (
        _place_cells(reading.place)
        | _spelt(reading.inputs, task)
        | unread_cells(reading)
        | estimate
        | {
            "reading": reading.id,
            "replaced_by": reading.replaced_by,
            cols.WITHDRAWAL.name: reading.withdrawal_reason,
            cols.REMARKS.name: reading.remarks,
            "source": reading.source,
            "clock": reading.clock,
            "cells": json.dumps(reading.cells),
        }
        for reading, estimate in _with_todays_estimates(record, project)
    )
    header = [
        *_PLACE,
        survey_cols.X.name,
        survey_cols.Y.name,
        cols.PATH.name,
        cols.TIME.name,
        cols.VELOCITY.name,
        *ESTIMATE,
        *_PROVENANCE,
        "location_strength_now_mpa",
        "location_status_now",
        "reading",
        "replaced_by",
        cols.WITHDRAWAL.name,
        "source",
        "clock",
        "cells",
        cols.ZERO_OFFSET.name,
        *_inputs(task),
        cols.STEEL.name,
        cols.CONDITION.name,
        cols.CONCRETE_TYPE.name,
        cols.TEMPERATURE_COLUMN,
        cols.EXCLUSION.name,
    ]
    header += [*_ANGLE, survey_cols.REFUSED_REBOUND.name, *_scope_columns(task, header)]
    return [*header, DATE.name, cols.REMARKS.name], rows


def _locations(record: Record, project: Project, task: Task) -> ExportTable:
    voice = _voice(project)

    def rows() -> Iterator[Row]:
        for region in regions_of(record, project.id):
            for findings in region.findings:
                calibration = calibration_id(record, region, findings)
                for found in map(findings.at, range(len(findings.places))):
                    yield (
                        _place_cells(found.place)
                        | _spelt(found.inputs, task)
                        | {
                            **found.estimate.to_dict(voice),
                            "shots": found.shots,
                            cols.VELOCITY.name: found.velocity_m_s,
                            survey_cols.DEFECT.name: int(found.possible_defect),
                            survey_cols.REFUSED_SHOTS.name: int(found.has_refused_shot),
                            "model": region.stored_model.checksum,
                            "calibration_id": calibration if found.estimate.cores else None,
                            "inputs": json.dumps(found.inputs),
                        }
                    )

    header = [
        *_PLACE,
        survey_cols.X.name,
        survey_cols.Y.name,
        "shots",
        cols.VELOCITY.name,
        *ESTIMATE,
        survey_cols.DEFECT.name,
        cols.EXCLUSION.name,
        *_PROVENANCE,
        "inputs",
        survey_cols.REFUSED_SHOTS.name,
        *_inputs(task),
        cols.CONDITION.name,
        *_ANGLE,
        survey_cols.REFUSED_REBOUND.name,
    ]
    header += _scope_columns(task, header)
    return [*header, DATE.name], rows()


def _cores(record: Record, project: Project, task: Task) -> ExportTable:
    paired: dict[int | None, list[Core]] = {}
    for region in regions_of(record, project.id):
        for core in region.paired:
            if not isinstance(core, Note) and core.is_paired:
                paired.setdefault(core.number, []).append(core)

    def rows() -> Iterator[Row]:
        for stored in record.cores.of_project(project.id):
            readings = [
                _core_reading(core, stored.stated, task) for core in paired.get(stored.id, ())
            ]
            for reading in readings or [_spelt(stored.stated, task)]:
                yield (
                    _place_cells(stored.place)
                    | reading
                    | {
                        cols.MEASURED.name: stored.specimen.measured_mpa,
                        cols.CORE_LENGTH.name: stored.specimen.length_mm,
                        cols.CORE_DIAMETER.name: stored.specimen.diameter_mm,
                        cols.WITHDRAWAL.name: stored.withdrawal_reason,
                        cols.CORE_ID.name: stored.specimen.laboratory_number or str(stored.id),
                        cols.REMARKS.name: stored.specimen.remarks,
                        cols.CORE_FACTOR.name: stored.specimen.factor,
                        cols.BASIS.name: stored.basis,
                        **{column.name: _word_for(column, stored.stated) for column in _OF_A_CORE},
                    }
                )

    header = [
        *_PLACE,
        cols.VELOCITY.name,
        cols.MEASURED.name,
        cols.CORE_LENGTH.name,
        cols.CORE_DIAMETER.name,
        cols.REBOUND.name,
        cols.WITHDRAWAL.name,
        cols.CORE_ID.name,
        cols.BASIS.name,
        *_inputs(task),
    ]
    header += [cols.CONDITION.name, cols.REINFORCEMENT.name, *_ANGLE]
    header += _scope_columns(task, header)
    header += [DATE.name, cols.REMARKS.name, cols.CORE_MOISTURE.name, cols.CORE_FACTOR.name]
    return header, rows()


def _word_for(column: Column, stated: Mapping[str, float]) -> str:
    return column.spelt(stated[column.name]) if column.name in stated else ""


def _core_reading(core: Core, stated: Mapping[str, float], task: Task) -> Row:
    """With the core's own velocity, if it has one, even where the survey's counts."""
    velocity = stated.get(cols.VELOCITY.name, core.inputs.get(cols.VELOCITY.name))
    return _spelt(core.reading, task) | {cols.VELOCITY.name: velocity, DATE.name: core.date}


def _estimates(record: Record, project: Project, task: Task) -> ExportTable:
    estimates = record.history.estimates(project.id)
    return PastEstimate._fields, (estimate._asdict() for estimate in estimates)


def _calibrations(record: Record, project: Project, task: Task) -> ExportTable:
    calibrations = record.history.calibrations(project.id)
    return PastCalibration._fields, (calibration._asdict() for calibration in calibrations)


def _exclusions(record: Record, project: Project, task: Task) -> ExportTable:
    exclusions = record.places.exclusions(project.id)
    return [*_PLACE, "reason"], [_place_cells(place) | {"reason": why} for place, why in exclusions]


def _project(record: Record, project: Project, task: Task) -> ExportTable:
    details = [{"detail": name, "value": text} for name, text in project.details.items()]
    return ["project", "detail", "value"], details or [{}]


def _place_cells(place: Place) -> Row:
    names = (place.location, place.element, place.region)
    return dict(zip(_PLACE, names, strict=True)) | {cols.EXCLUSION.name: place.exclusion}


def _inputs(task: Task) -> list[str]:
    return [column.name for column in task.inputs]


def _scope_columns(task: Task, header: list[str]) -> list[str]:
    """The columns that tell of other concrete than the model's, if the header lacks them."""
    stated = cols.SCOPE_NUMBERS if task.scope.yields_to_specimens else ()
    return [name for name in stated if name not in header]


def _spelt(inputs: Mapping[str, float], task: Task) -> Row:
    """The inputs as they would be typed, with each category in its word, and any date as text."""
    worded = {column.name: column for column in (cols.WEIGHT, *task.columns) if column.categories}
    return {
        name: worded[name].spelt(value) if name in worded else value
        for name, value in as_typed(inputs).items()
    } | {_CORRECTED: inputs.get(cols.REBOUND.name), DATE.name: date_cell(inputs)}


TABLES: dict[str, Callable[[Record, Project, Task], ExportTable]] = {
    "readings": _readings,
    "locations": _locations,
    "cores": _cores,
    "estimates": _estimates,
    "calibrations": _calibrations,
    "exclusions": _exclusions,
    "project": _project,
}
