"""What a region's answer says of the places that the user excluded."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pulsecrete.core.notes import Note, Template
from pulsecrete.core.tasks.condition import CONDITION, conditions
from pulsecrete.structures.assessment import notes
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.survey.regions import Region

DAMAGED_PLACES = Template(
    "damaged_places",
    "condition places",
    "the concrete is {condition} at {places:count place}, where only cores speak for its strength: "
    "{places:list}",
)


def exclusion_notes(findings: Findings) -> list[Note]:
    """The places and the cores that are left out, and any damage."""
    of_cores = findings.cores.exclusion_notes if findings.cores else []
    return [*_of_places(findings.region), *of_cores, *_of_damage(findings)]


def _of_damage(findings: Findings) -> Iterator[Note]:
    codes = conditions(findings.readings, findings.file.envelope.names) * findings.counts
    for code in np.unique(codes[codes > 0]).tolist():
        labels = findings.places.take(np.flatnonzero(codes == code)).labels
        yield DAMAGED_PLACES(CONDITION.spelt(code), tuple(labels))


def _of_places(region: Region) -> list[Note]:
    rows_of_place = defaultdict(list)  # it has a row for each way in which it was read
    for row in np.flatnonzero(region.is_excluded).tolist():
        rows_of_place[region.label(row)].append(row)
    places = tuple(_excluded(region, label, rows) for label, rows in rows_of_place.items())
    found: list[Note] = [notes.PLACES_EXCLUDED(places)] if places else []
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
