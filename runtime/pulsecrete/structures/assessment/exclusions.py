"""What a region's answer says of the places that the user excluded."""

from collections import defaultdict

import numpy as np

from pulsecrete.core.notes import Note
from pulsecrete.structures.assessment import notes
from pulsecrete.structures.survey.regions import Region


def exclusion_notes(region: Region) -> list[Note]:
    rows_of_place = defaultdict(list)  # it has a row for each way in which it was read
    for row in np.flatnonzero(region.is_excluded).tolist():
        rows_of_place[region.label(row)].append(row)
    places = tuple(_excluded(region, label, rows) for label, rows in rows_of_place.items())
    found: list[Note] = [notes.PlacesExcluded(places)] if places else []
    if cored := region.labels(region.is_excluded & region.is_cored):
        found.append(notes.CORE_AT_EXCLUDED_PLACE(cored))
    return found


def _excluded(region: Region, label: str, rows: list[int]) -> notes.ExcludedPlace:
    velocities = region.velocity[rows]
    return notes.ExcludedPlace(
        label,
        tuple(velocities[~np.isnan(velocities)].tolist()),
        bool(region.possible_defect[rows].any()),
        region.places[rows[0]].exclusion,
    )
