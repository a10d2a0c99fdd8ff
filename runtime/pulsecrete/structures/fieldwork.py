"""From a sheet of cores, and any survey's sheet, to each region's cores, by its key."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete.calibration.results import refuse_likely_loads
from pulsecrete.core.errors import InputError
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.places import REGION, region_key
from pulsecrete.core.specimens import CYLINDER, ExcludedCore
from pulsecrete.core.tasks import Task
from pulsecrete.sheets import region_choice
from pulsecrete.sheets.exclusions import split_excluded
from pulsecrete.sheets.region_choice import in_region, only_region
from pulsecrete.sheets.results import sheet_basis
from pulsecrete.sheets.rows import Sheet
from pulsecrete.structures.codes.registry import DEFAULT_CODE, conversion_for
from pulsecrete.structures.site import Site
from pulsecrete.structures.survey.core_sheets import take_cores
from pulsecrete.structures.survey.cores import Core, Cores, only_transmission, pulse_transmissions
from pulsecrete.structures.survey.matching import Matcher
from pulsecrete.structures.survey.notes import NO_CORE_CALIBRATES
from pulsecrete.structures.survey.regions import Region
from pulsecrete.structures.survey.survey import Survey


class Choices(NamedTuple):
    """What the user says, beyond what the sheets do."""

    basis: str | None = None
    rule: str | None = None  # None is the code of practice's own conversion
    code: str = DEFAULT_CODE
    region: str | None = None
    transmission: str | None = None
    exclusions: Mapping[str, str] = {}


def join_sheets(
    task: Task, cores: Sheet | None, shots: Sheet | None, choices: Choices
) -> tuple[Survey | None, dict[str, Cores]]:
    """A sheet with no region column is of the chosen region, or of the other's only one."""
    conversion = conversion_for(choices.code, choices.rule)
    survey_names_regions = bool(shots and any(shots.readings.text(REGION.name)))
    default = choices.region or only_region(cores) or only_region(shots)
    survey = None
    if shots:
        survey = Survey.of_sheet(task, shots, default).excluding(choices.exclusions, choices.region)
    elif choices.exclusions:
        raise InputError("Exclusions name places of a survey. Give the survey too.")
    if not cores:
        return survey, {}
    if choices.region is not None and survey and survey_names_regions:
        cores = in_region(cores, choices.region, survey.region_names, Matcher(survey).has)
    elif choices.region is not None:
        cores = in_region(cores, choices.region)
    cores, excluded = split_excluded(cores)

    names_regions = any(cores.readings.text(REGION.name))
    by_region: dict[str, list[Core]] = defaultdict(list)
    spelt = dict(survey.region_names) if survey else {}
    basis = sheet_basis(cores, choices.basis)
    chosen = None if names_regions else choices.region
    for region, core, _ in take_cores(task, cores, survey, chosen):
        if names_regions and not region:
            raise InputError(region_choice.CORE_NAMES_NO_REGION(core.place.label))
        name = region or default
        spelt.setdefault(region_key(name), name)
        by_region[region_key(name)].append(core)
    left_out = _by_region(excluded, survey, default, [*spelt] or [region_key(default)])
    return survey, {
        key: Cores(
            spelt.get(key, default),
            basis,
            conversion.name,
            code=choices.code,
            excluded=tuple(left_out.get(key, ())),
        ).holding(by_region.get(key, ()))
        for key in by_region | left_out
        if choices.region is None or key == region_key(choices.region)
    }


def _by_region(
    excluded: list[ExcludedCore], survey: Survey | None, default: str, regions: list[str]
) -> dict[str, list[ExcludedCore]]:
    """One whose region is not known is listed in all."""
    found = defaultdict(list)
    matcher = Matcher(survey) if survey and excluded else None
    for core in excluded:
        place = matcher.completed(core.place) if matcher else core.place
        key = region_key(place.region or default)
        for region in [key] if key in regions else regions:
            found[region].append(replace(core, place=replace(place, region="")))
    return found


def fit_site(file: ModelFile, sheet: Sheet, shots: Sheet | None, choices: Choices) -> Site:
    """The calibration of one region, read in one way."""
    survey, by_region = join_sheets(file.task, sheet, shots, choices)
    cored = [cores for cores in by_region.values() if cores.rows]
    if not cored:
        for cores in by_region.values():
            cores.converted(cores.unconverted, CYLINDER)  # raises, and offers any other rule
            if cores.unpaired:
                raise InputError(NO_CORE_CALIBRATES())
        where = f" in region {choices.region!r}" if choices.region else ""
        raise InputError(f"There is no core{where}.")
    if len(cored) > 1:
        raise InputError(region_choice.SEVERAL_REGIONS(tuple(cores.region for cores in cored)))
    (cores,) = cored
    refuse_likely_loads(file, cores.rows, sheet.bare_strength)
    cores = replace(cores, transmission=choices.transmission or only_transmission(cores.rows).label)
    if survey is None:
        return Site(file, cores)
    survey = survey.take(survey.shots_bearing_on(cores.region))
    region = Region.of(file, survey, cores.region, cores.rows)
    if not choices.transmission and not pulse_transmissions(cores.rows):
        cores = replace(cores, transmission=region.kinds[0].label)
    if not region.own(cores.kind).any():
        raise InputError(
            f"The survey has no {cores.transmission} reading in the cores' region "
            f"({cores.region or 'they name none'})."
        )
    return Site(file, cores, region)
