"""The content of SITE.json. docs/calibration.md describes each field."""

import os
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Struct

from pulsecrete import limits
from pulsecrete.columns import Interval
from pulsecrete.errors import InputError
from pulsecrete.standards.assessment import Conventional, Location

FORMAT_VERSION = 1

Amount = Annotated[float, msgspec.Meta(gt=0, lt=1000)]


class Core(Struct, frozen=True):
    """A core as it was given. An input that is absent is unknown."""

    location: str
    inputs: dict[str, float]
    measured_mpa: Amount
    length_mm: Amount | None = None
    diameter_mm: Amount | None = None
    rebound: Amount | None = None


class Cores(Struct, frozen=True):
    """All that the user gave, which is all that a newer model needs."""

    region: str
    basis: str | None  # for cores with no length and diameter
    rule: str
    rows: tuple[Core, ...]


class CoreCheck(Struct, frozen=True):
    """A core on the calibration's basis, beside its estimate from the other cores."""

    location: str
    factor: float
    strength_mpa: float
    left_out_estimate_mpa: float
    outlier: bool


class SiteRecord(Struct, frozen=True):
    """A calibration. All else is worked out anew from `cores` and `survey` on opening."""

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
    conventional: Conventional
    cores: Cores
    survey: tuple[Location, ...] | None


def read_record(path: str | os.PathLike[str]) -> SiteRecord:
    """Open a SITE.json. Raises InputError."""
    try:
        stored = msgspec.json.decode(limits.read_file(Path(path), limits.SITE_BYTES))
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this Pulsecrete reads up to "
                f"{FORMAT_VERSION}. Upgrade Pulsecrete."
            )
        return msgspec.convert(stored, SiteRecord)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not a site calibration, or is damaged: {error}") from error
