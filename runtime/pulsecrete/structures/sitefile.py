"""The content of SITE.json. docs/calibration.md describes each field."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from pulsecrete.core import sizes
from pulsecrete.core.columns import Interval
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import replacing
from pulsecrete.core.notes import Voice
from pulsecrete.core.places import Place
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.core.versions import refuse_newer
from pulsecrete.structures.codes.line import Line
from pulsecrete.structures.codes.practice import Characteristic, Route
from pulsecrete.structures.codes.sonreb import SonReb
from pulsecrete.structures.conventional import Conventional
from pulsecrete.structures.sitefile_version1 import upgrade_site
from pulsecrete.structures.survey.cores import Core, Cores
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.regions import Region

FORMAT_VERSION = 3


class CoreCheck(Struct, frozen=True):
    """A core on the calibration's basis, beside its estimate from the other cores."""

    location: str
    factor: float
    strength_mpa: float
    left_out_estimate_mpa: float
    outlier: bool
    element: str


class StoredResults(Struct, frozen=True):
    """The conventional results. What is None has its reason in `notes`."""

    line: Line | None
    characteristic_from_cores: Characteristic | None
    characteristic_from_line: Characteristic | None
    sonreb: SonReb | None
    exclusions: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, results: Conventional) -> "StoredResults":
        return cls(
            results.line,
            results.characteristic(Route.CORES),
            results.characteristic(Route.LINE),
            results.sonreb,
            tuple((place.label, place.exclusion) for place in results.exclusions),
            tuple(map(Voice(most_listed=None).sentence, results.notes)),
        )


class StoredValue(Struct, frozen=True, omit_defaults=True):
    """A place, read in one way. It has no velocity if it is refused."""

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


class StoredSurvey(Struct, frozen=True):
    """The survey's places that bear on the region."""

    places: tuple[StoredValue, ...]
    max_aggregate_mm: float | None = None

    @classmethod
    def of(cls, region: Region) -> "StoredSurvey":
        values = []
        for row, place in enumerate(region.places):
            velocity = float(region.velocity[row])
            values.append(
                StoredValue(
                    place.location,
                    None if math.isnan(velocity) else velocity,
                    place.element,
                    Transmission(region.transmission[row]).label,
                    bool(region.too_slow[row]),
                    bool(region.has_refused_shot[row]),
                    bool(region.is_stray[row]),
                    place.exclusion,
                    bool(region.is_refused_by_model[row] and not math.isnan(velocity)),
                    bool(region.has_uncored_damage[row]),
                )
            )
        return cls(tuple(values), region.max_aggregate_mm)

    def region(self, name: str, cores: Sequence[Core]) -> Region:
        values = self.places
        velocity = np.array([value.velocity_m_s for value in values], dtype=float)
        return Region(
            name,
            cores,
            PlaceList.of([Place(name, v.element, v.location, v.exclusion_reason) for v in values]),
            np.array([Transmission.named(value.transmission) for value in values], dtype=np.int64),
            velocity,
            np.array([value.too_slow for value in values], dtype=bool),
            np.array([value.has_refused_shot for value in values], dtype=bool),
            np.array([value.names_no_region for value in values], dtype=bool),
            np.array([value.refused_by_model for value in values], dtype=bool),
            np.array([value.has_uncored_damage for value in values], dtype=bool),
            self.max_aggregate_mm,
        )


class SiteFile(Struct, frozen=True):
    """A calibration, as it is written."""

    format_version: int
    model_checksum: str
    task: str
    basis: str
    ranges: dict[str, Interval]
    margins: str
    leave_one_out_mae_mpa: float
    leave_one_out_rmse_mpa: float
    notes: tuple[str, ...]
    checks: tuple[CoreCheck, ...]
    conventional: StoredResults
    device_values: tuple[float, ...]
    cores: Cores
    survey: StoredSurvey | None


class Given(Struct, frozen=True):
    """The part of the file that is read. All else is worked out anew from it."""

    format_version: int
    model_checksum: str
    task: str
    cores: Cores
    survey: StoredSurvey | None


def write_site_file(content: SiteFile, path: str | os.PathLike[str]) -> None:
    with replacing(Path(path)) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(content)) + b"\n")


def read_site_file(path: str | os.PathLike[str]) -> Given:
    """Open a SITE.json of any version so far. Raises InputError."""
    try:
        stored = msgspec.json.decode(sizes.read_file(Path(path), sizes.SITE_BYTES))
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if isinstance(version, int):
            refuse_newer(str(path), version, FORMAT_VERSION, InputError)
        return msgspec.convert(upgrade_site(stored) if version == 1 else stored, Given)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not a site calibration, or is damaged: {error}") from error
