"""What exposure classes ask of a mix, by the method of EN 206."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Template
from pulsecrete.plants.design.limits import EQUIVALENT_WATER_CEMENT, Limit, LimitOrigin, between
from pulsecrete.plants.design.quantities import Quantity, amount_of, unit_weights
from pulsecrete.plants.design.target import CLASS_NAMES
from pulsecrete.sheets.reading.numbers import excerpt

_RECOMMENDED = Path(__file__).with_name("exposure.toml")

BAD_TABLE = Template("bad_exposure_table", "path why", "{path} is no table of exposure: {why}")
UNKNOWN_CLASS = Template(
    "unknown_exposure", "typed known", "there is no exposure class {typed!r}. The classes: {known}"
)
TOO_LITTLE_AIR = Template(
    "too_little_air",
    "name least percent",
    "{name} needs {least:g}% of air, and the design has {percent:g}%",
    advice="give that much air, and a calibration with batches that held it",
)
ONLY_A_MOST = Template(
    "only_a_most",
    "column",
    "{column:name} can have only an upper limit",
    advice="leave its low end open, as in ..0.5",
)


class KValue(Struct, frozen=True, forbid_unknown_fields=True):
    k: Annotated[float, Meta(ge=0, le=3)]
    most_of_cement: Annotated[float, Meta(ge=0, le=10)]  # any more of the addition does not count


class Requirements(Struct, frozen=True, forbid_unknown_fields=True):
    least_class: str = CLASS_NAMES[0]
    most_ratio: Annotated[float, Meta(gt=0, le=2)] = math.inf
    least_cement: Annotated[float, Meta(ge=0, le=1000)] = 0
    least_air: Annotated[float, Meta(ge=0, le=100)] = 0
    needs: str = ""  # what a design cannot check

    def __post_init__(self) -> None:
        if self.least_class not in CLASS_NAMES:
            raise ValueError(f"{excerpt(self.least_class)!r} is no strength class")


class ExposureTable(Struct, frozen=True, forbid_unknown_fields=True):
    format_version: Literal[1]
    additions: dict[Literal["fly_ash", "slag", "silica_fume"], KValue]
    classes: dict[str, Requirements]


class Exposure(NamedTuple):
    """The classes that a mix is for, which may be none. Of several, the strictest limits hold."""

    classes: Mapping[str, Requirements]
    table: ExposureTable

    @property
    def least_class(self) -> str:
        return max((asked.least_class for asked in self.classes.values()), key=CLASS_NAMES.index)

    @property
    def most_ratio(self) -> float:
        return min((asked.most_ratio for asked in self.classes.values()), default=math.inf)

    @property
    def least_cement(self) -> float:
        return max((asked.least_cement for asked in self.classes.values()), default=0)

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(asked.needs for asked in self.classes.values() if asked.needs))

    def check_air(self, percent: float) -> None:
        for name, asked in self.classes.items():
            if percent < asked.least_air:
                raise InputError(TOO_LITTLE_AIR(name, asked.least_air, percent))

    def limits(self, stated_ratio: tuple[float, float] | None) -> Iterator[Limit]:
        """Those of the classes, and the user's own on the equivalent ratio."""
        low, high = stated_ratio or (0, math.inf)
        if low > 0:
            raise InputError(ONLY_A_MOST(EQUIVALENT_WATER_CEMENT.name))
        origin = LimitOrigin.USER if high < self.most_ratio else LimitOrigin.EXPOSURE
        for ratio in self._ratios():
            yield from between(ratio, (0, min(high, self.most_ratio)), origin)
        yield from between(amount_of("cement"), (self.least_cement, math.inf), LimitOrigin.EXPOSURE)

    def _ratios(self) -> Iterator[Quantity]:
        """Each addition counts either whole or at its cap. The equivalent ratio is the highest."""
        additions = self.table.additions
        for capped in product((False, True), repeat=len(additions)):
            weights = unit_weights("cement")
            for (name, value), is_capped in zip(additions.items(), capped, strict=True):
                if is_capped:
                    weights["cement"] += value.k * value.most_of_cement
                else:
                    weights[name] = value.k
            yield Quantity(EQUIVALENT_WATER_CEMENT.name, "", unit_weights("water"), weights)


def exposure_of(
    names: str | Sequence[str] | None = None, path: str | os.PathLike[str] | None = None
) -> Exposure:
    """`names` are such as "XC4,XF1". `path` is a table in place of the recommended one."""
    table = _read_table(Path(path or _RECOMMENDED))
    known = {name.upper(): name for name in table.classes}
    typed = names if isinstance(names, str) else ",".join(map(str, names or ()))
    classes = {}
    for name in re.findall(r"[^\s,;+/]+", typed):
        if name.upper() not in known:
            raise InputError(UNKNOWN_CLASS(excerpt(name), ", ".join(table.classes)))
        classes[known[name.upper()]] = table.classes[known[name.upper()]]
    return Exposure(classes, table)


def _read_table(path: Path) -> ExposureTable:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=ExposureTable)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise InputError(BAD_TABLE(str(path), str(error))) from None
