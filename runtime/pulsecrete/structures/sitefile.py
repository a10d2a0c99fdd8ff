"""What a site adds to SITE.json: its cores, its survey and its conventional results."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from pulsecrete.calibration.file import CalibrationFile
from pulsecrete.core.arrays import none_if_nan
from pulsecrete.core.notes import Voice
from pulsecrete.core.places import Place
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.structures.codes.en13791.rules import Route
from pulsecrete.structures.codes.line import Line, SonReb
from pulsecrete.structures.codes.practice import Characteristic
from pulsecrete.structures.conventional import Conventional
from pulsecrete.structures.sitefile_version1 import upgrade_site
from pulsecrete.structures.survey.cores import Core, Cores
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.regions import Region


class StoredResults(Struct, frozen=True):
    """The conventional results. What is None has its reason in `notes`."""

    line: Line | None
    routes: dict[str, Characteristic | None]  # those of the cores' code of practice
    characteristic_from_cores: Characteristic | None  # EN 13791's two main routes again
    characteristic_from_line: Characteristic | None
    sonreb: SonReb | None
    exclusions: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, results: Conventional) -> "StoredResults":
        return cls(
            results.line,
            {str(route): outcome.characteristic for route, outcome in results.routes.items()},
            results.characteristic(Route.CORES),
            results.characteristic(Route.LINE),
            results.sonreb,
            tuple((place.label, place.exclusion) for place in results.exclusions),
            tuple(map(Voice(most_listed=None).sentence, results.notes)),
        )


class StoredValue(Struct, frozen=True, omit_defaults=True):
    """A place, read in one way. If it is refused, it has neither a velocity nor a rebound."""

    location: str
    velocity_m_s: float | None
    element: str = ""
    transmission: str = Transmission.DIRECT.label
    too_slow: bool = False
    has_refused_shot: bool = False
    names_no_region: bool = False
    exclusion_reason: str = ""
    refused_by_model: bool = False
    has_uncored_damage: bool = False
    rebound: float | None = None
    refused_rebound: bool = False


class StoredSurvey(Struct, frozen=True):
    """The survey's places that bear on the region."""

    places: tuple[StoredValue, ...]
    max_aggregate_mm: float | None = None

    @classmethod
    def of(cls, region: Region) -> "StoredSurvey":
        has_reading = region.has_reading
        values = (
            StoredValue(
                place.location,
                none_if_nan(region.velocity[row]),
                place.element,
                Transmission(region.transmission[row]).label,
                bool(region.too_slow[row]),
                bool(region.has_refused_shot[row]),
                bool(region.is_stray[row]),
                place.exclusion,
                bool(region.is_refused_by_model[row] and has_reading[row]),
                bool(region.has_uncored_damage[row]),
                none_if_nan(region.rebound[row]),
                bool(region.has_refused_rebound[row]),
            )
            for row, place in enumerate(region.places)
        )
        return cls(tuple(values), region.max_aggregate_mm)

    def region(self, name: str, cores: Sequence[Core]) -> Region:
        values = self.places
        places = [
            Place("" if v.names_no_region else name, v.element, v.location, v.exclusion_reason)
            for v in values
        ]
        return Region(
            name,
            cores,
            PlaceList.of(places),
            np.array([Transmission.named(value.transmission) for value in values], dtype=np.int64),
            np.array([value.velocity_m_s for value in values], dtype=float),
            np.array([value.too_slow for value in values], dtype=bool),
            np.array([value.has_refused_shot for value in values], dtype=bool),
            np.array([value.names_no_region for value in values], dtype=bool),
            np.array([value.refused_by_model for value in values], dtype=bool),
            np.array([value.has_uncored_damage for value in values], dtype=bool),
            np.array([value.rebound for value in values], dtype=float),
            np.array([value.refused_rebound for value in values], dtype=bool),
            self.max_aggregate_mm,
        )


class SiteFile(CalibrationFile, frozen=True):
    conventional: StoredResults
    cores: Cores
    survey: StoredSurvey | None


class StoredFieldwork(Struct, frozen=True):
    """The part of the file that is read."""

    cores: Cores
    survey: StoredSurvey | None

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "StoredFieldwork":
        """From a file of any version so far."""
        is_first = stored["format_version"] == 1
        return msgspec.convert(upgrade_site(stored) if is_first else stored, cls)
