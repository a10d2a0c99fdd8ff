"""What a place's readings give by themselves, before they are stored."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.api import Readings
from pulsecrete.structures.api import Cores, PlaceFinding, PlaceList, Survey, findings_of, shot_task
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.intake import NewReading


def preview(station: Station, readings: Sequence[NewReading]) -> PlaceFinding:
    """For readings of one place, with no regard to its region's other places and cores."""
    model, place = station.model(), readings[0].place
    shots = Readings.from_rows([reading.inputs for reading in readings])
    shot_task(model.task).apply_checks(shots)
    parents = [(place.region, place.element)]
    places = PlaceList.of_columns(parents, np.zeros(1, dtype=np.int64), [[place.location]], {})
    survey = Survey(model.task, places, shots, np.zeros(shots.size, dtype=np.int32))
    no_cores = Cores(place.region, None, code=station.project().settings.code)
    return findings_of(model.file, survey, no_cores)[0].at(0)
