"""Assess every region of a survey's sheets."""

import dataclasses
from collections.abc import Collection

from msgspec.structs import replace

from pulsecrete.calibration.results import refuse_likely_loads
from pulsecrete.core.errors import InputError
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.places import UNNAMED_REGION, region_key
from pulsecrete.sheets.rows import Sheet
from pulsecrete.structures.assessment.answer import Assessment, assess_region
from pulsecrete.structures.assessment.findings import findings_of
from pulsecrete.structures.assessment.notes import OF_SHEET
from pulsecrete.structures.fieldwork import Choices, join_sheets
from pulsecrete.structures.survey.columns import shot_task
from pulsecrete.structures.survey.cores import Cores
from pulsecrete.structures.survey.survey import Survey


def assess_sheets(
    file: ModelFile,
    shots: Sheet | None,
    cores: Sheet | None,
    choices: Choices,
    small_regions: Collection[str] | bool = False,
) -> list[Assessment]:
    """`small_regions` names those that the user states to be small, or is True for all."""
    shot_task(file.task)  # a model of mixes has no survey
    survey, by_region = join_sheets(file.task, cores, shots, choices)
    if not shots and not cores:
        raise InputError("Give a survey, cores, or both.")
    survey = survey or Survey.empty(file.task)
    if cores and not by_region and choices.region is None:
        raise InputError("The sheet of cores has no core.")
    for own in by_region.values():
        refuse_likely_loads(file, own.rows, cores.bare_strength if cores else "")
    names = dict(survey.region_names)
    for key, own in by_region.items():
        if not own.is_empty:
            names.setdefault(key, own.region)
    if not names and choices.region is None:
        raise InputError("Every core is excluded, and there is no survey.")
    named = [] if isinstance(small_regions, bool) else list(small_regions)
    for name in filter(None, [choices.region, *named]):
        if region_key(name) not in names:
            known = ", ".join(repr(each or UNNAMED_REGION) for each in names.values())
            raise InputError(f"There is no region {name!r}. The regions: {known}.")
    small = set(names) if small_regions is True else set(map(region_key, named))

    assessments = []
    for key, name in names.items():
        if choices.region is None or key == region_key(choices.region):
            own = by_region.get(key) or Cores(name, None, code=choices.code)
            own = replace(own, is_small_region=key in small)
            part = survey.take(survey.shots_bearing_on(name))
            assessments += assess_region(findings_of(file, part, own))
    said = [OF_SHEET("the survey", note) for note in (shots.notes if shots else ())]
    said += [OF_SHEET("the sheet of cores", note) for note in (cores.notes if cores else ())]
    return [dataclasses.replace(each, of_sheets=said) for each in assessments]
