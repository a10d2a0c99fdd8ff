"""Where to drill, for each region and kind of transmission of a table."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from pulsecrete.calibration.base import Calibration
from pulsecrete.calibration.coverage import apply_sites, covering
from pulsecrete.calibration.suggesting import choose_rows
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import Estimate, screen
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.places import REGION, region_key
from pulsecrete.sheets.rows import Sheet
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.site import Site
from pulsecrete.structures.survey.regions import Region
from pulsecrete.structures.survey.survey import Survey

Suggestion = tuple[int, Estimate]  # a row of the table, with the estimate of its place


def suggest_rows(
    file: ModelFile, sheet: Sheet, count: int, sites: Sequence[Calibration]
) -> list[Suggestion]:
    """`count` for each region and kind of transmission, as each needs its own calibration."""
    if count < 1:
        raise InputError("Ask for one core or more.")
    choose = _places if file.task.indirect_tests else _rows
    return sorted(choose(file, sheet, count, sites), key=itemgetter(0))


def _places(
    file: ModelFile, sheet: Sheet, count: int, sites: Sequence[Calibration]
) -> list[Suggestion]:
    site_of_row = covering(sites, sheet.readings)  # the position of each row's site, or -1
    whole = Survey.of_sheet(file.task, sheet)
    found = []
    for name in whole.region_names.values():
        rows = whole.shots_bearing_on(name)
        survey = whole.take(rows)
        first_counted = rows[survey.shot_groups.first_row(survey.values.counts)]
        own = rows[survey.shot_groups.to_rows(survey.in_region(name))]
        own_sites = [sites[index] for index in np.unique(site_of_row[own]) if index >= 0]
        by_kind = {site.cores.kind: site for site in own_sites if isinstance(site, Site)}
        cores = [core for site in by_kind.values() for core in site.cores.rows]
        region = Region.of(file, survey, name, cores)
        for kind in region.kinds:
            findings = Findings(file, survey, region, kind, by_kind.get(kind))
            for place in findings.suggest(count):
                row = sheet.rows[first_counted[findings.rows[place]]]
                found.append((int(row), findings.estimates.at(place)))
    return found


def _rows(
    file: ModelFile, sheet: Sheet, count: int, sites: Sequence[Calibration]
) -> list[Suggestion]:
    site_of_row = covering(sites, sheet.readings)
    regions = np.array(list(map(region_key, sheet.readings.text(REGION.name))))
    found = []
    for region in np.unique(regions):
        rows = np.flatnonzero(regions == region)
        readings, site = sheet.readings.take(rows), [*sites, None][site_of_row[rows[0]]]
        features = readings.features(file.envelope.names)
        estimates = screen(file, readings, features)
        if sites:
            apply_sites(sites, readings, features, estimates)
        for index in choose_rows(file, features, np.flatnonzero(estimates.scored), count, site):
            found.append((int(sheet.rows[rows[index]]), estimates.at(index)))
    return found
