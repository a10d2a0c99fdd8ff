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
from pulsecrete.structures.survey.notes import CoreMatchesNoPlace


def assess_sheets(
    file: ModelFile,
    shots: Sheet,
    cores: Sheet | None,
    choices: Choices,
    small_regions: Collection[str] | bool = False,
) -> list[Assessment]:
    """`small_regions` names those that the user states to be small, or is True for all."""
    shot_task(file.task)  # a model of mixes has no survey
    survey, by_region = join_sheets(file.task, cores, shots, choices)
    assert survey is not None
    if cores and not by_region and choices.region is None:
        raise InputError("The sheet of cores has no core.")
    for own in by_region.values():
        refuse_likely_loads(file, own.rows, cores.bare_strength if cores else "")
    names = survey.region_names
    for key, orphans in by_region.items():
        if key not in names and orphans.rows:
            core = orphans.rows[0].place.label
            raise InputError(CoreMatchesNoPlace(f"{core} in region {orphans.region!r}", ()))
    named = [] if isinstance(small_regions, bool) else list(small_regions)
    for name in filter(None, [choices.region, *named]):
        if region_key(name) not in names:
            known = ", ".join(repr(each or UNNAMED_REGION) for each in names.values())
            raise InputError(f"The survey has no region {name!r}. Its regions: {known}.")
    small = set(names) if small_regions is True else set(map(region_key, named))

    assessments = []
    for key, name in names.items():
        if choices.region is None or key == region_key(choices.region):
            own = by_region.get(key) or Cores(name, None, code=choices.code)
            own = replace(own, is_small_region=key in small)
            assessments += assess_region(findings_of(file, survey, own))
    said = [OF_SHEET("the survey", note) for note in shots.notes]
    said += [OF_SHEET("the sheet of cores", note) for note in (cores.notes if cores else ())]
    return [dataclasses.replace(each, of_sheets=said) for each in assessments]
