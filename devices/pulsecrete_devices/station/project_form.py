"""A project's details and its choices for results, as one set of named texts."""

import math
from collections.abc import Mapping

from pulsecrete.core.api import IMPOSSIBLE, InputError, Scale, cols
from pulsecrete.sheets.api import has_impacts
from pulsecrete.structures.api import (
    DEFAULT_TITLE,
    DETAILS,
    LABELS,
    Presentation,
    code_named,
    conversion_for,
)
from pulsecrete_devices.record.projects import Project, Settings
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.guards import guarding_calibrations
from pulsecrete_devices.station.intake import checked_text, typed_number
from pulsecrete_devices.station.logbook import log_project
from pulsecrete_devices.station.notes import CHANGED_MEANWHILE

LONGEST_DETAIL = 10_000


def project_fields(record: Record, project: Project) -> dict[str, str]:
    settings, shown = project.settings, project.settings.presentation
    fields = {name: project.details.get(name, "") for name in DETAILS}
    fields |= {"title": shown.title, "unit": shown.unit, "output_basis": shown.output_basis or ""}
    # The code's own rule is shown as no choice, so that it follows a change of code.
    rule = "" if settings.rule == code_named(settings.code).conversion.name else settings.rule
    fields |= {"grades": shown.grades or "", "rule": rule, "code": settings.code}
    for region in record.places.regions(project.id):
        fields[f"small:{region.id}"] = "yes" if region.is_small else ""
        strength = region.specified_mpa
        spelt = Scale(shown.unit).measure(strength, "MPa") if strength else ""
        fields[f"specified:{region.id}"] = spelt
    return fields


def save_project(
    station: Station,
    typed: Mapping[str, str],
    shown: Mapping[str, str],
    may_uncalibrate: bool = False,
) -> None:
    """Save the fields that differ from what the user was `shown`, so that others' edits stay."""
    record = station.record
    with record.changing():
        project = station.project()
        fields = project_fields(record, project)
        stored = dict(fields)
        old = project.settings
        for name in [name for name in fields if name in typed]:
            text = checked_text(typed[name], name, LONGEST_DETAIL)
            before = shown.get(name, fields[name]).strip()
            if text == before:
                continue
            if fields[name].strip() not in (before, text):
                raise InputError(CHANGED_MEANWHILE(name, fields[name]))
            fields[name] = text

        settings = _settings(fields)
        settings.presentation.scale(station.model().metadata.data.basis)  # it may have no shape
        _refuse_another_impact_rule(record, project, settings)
        record.projects.describe(project.id, {name: fields[name] for name in DETAILS})
        is_unchanged = settings.code == old.code and settings.rule == old.rule
        with guarding_calibrations(record, project.id, is_agreed=may_uncalibrate or is_unchanged):
            record.projects.set_up(project.id, settings)
        for region in record.places.regions(project.id):
            record.places.state_small(region.id, bool(fields[f"small:{region.id}"]))
            if fields[name := f"specified:{region.id}"] != stored[name]:
                strength = _specified_mpa(fields[name], Scale(settings.presentation.unit))
                record.places.specify(region.id, strength)
        if conversion_for(settings.code, settings.rule) != conversion_for(old.code, old.rule):
            log_project(record, project.id)


def _specified_mpa(text: str, scale: Scale) -> float | None:
    """From a strength, in the project's unit unless it states one, or from a class."""
    column = LABELS[cols.SPECIFIED]
    strength = typed_number(text, column, scale)
    if math.isnan(strength):
        return None
    if not column.limits[0] <= strength <= column.limits[1]:
        raise InputError(IMPOSSIBLE(column.name, strength, column.limits, column.unit))
    return strength


def _refuse_another_impact_rule(record: Record, project: Project, settings: Settings) -> None:
    """Impacts are combined as they arrive, so stored rebound numbers would keep the old rule."""
    old, new = code_named(project.settings.code), code_named(settings.code)
    if new.impact_rule is old.impact_rule:
        return
    if any(has_impacts(each.cells) for each in record.readings.of_project(project.id)):
        raise InputError(
            f"This project's impacts were combined by {old.title}. Start a project under "
            f"{new.title}, and import the sheets there."
        )


def _settings(fields: Mapping[str, str]) -> Settings:
    title, basis = fields["title"] or DEFAULT_TITLE, fields["output_basis"] or None
    presentation = Presentation(title, fields["unit"], basis, fields["grades"] or None)
    return Settings(fields["rule"], fields["code"], presentation)
