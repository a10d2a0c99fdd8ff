"""The limits on a mix: the user's, the materials', the model's, and those of real mixes."""

import math
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, NamedTuple

from msgspec.structs import replace

from pulsecrete.calibration.reach import STANDARD_AGE
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE, Column, Interval, age
from pulsecrete.core.errors import InputError
from pulsecrete.core.modelfile.envelope import Envelope
from pulsecrete.core.modelfile.metadata import RealMixes
from pulsecrete.core.notes import Template, Voice
from pulsecrete.core.tasks import ingredients
from pulsecrete.core.units import Unit
from pulsecrete.plants.design import quantities
from pulsecrete.plants.design.quantities import MATERIALS, Quantity, amount_of, unit_weights, vector
from pulsecrete.sheets.reading.numbers import Notation, excerpt, parse_numbers, to_cell
from pulsecrete.sheets.reading.recognition import matches

BETWEEN = ".."


def _share(name: str, description: str) -> Column:
    return Column(name, "", description, (0, 1))


RECYCLED_SHARE = _share("recycled_share", "recycled share, of the coarse aggregate, by mass")
EQUIVALENT_WATER_CEMENT = Column(
    "equivalent_water_cement_ratio", "", "equivalent water/cement ratio, by k-values", (0, 5)
)
# What a user may limit. An absurd amount is harmless as a limit, so none is refused.
LIMITED = (
    RECYCLED_SHARE,
    _share("recycled_sand_share", "recycled sand share, of all the sand, by mass"),
    ingredients.WATER_BINDER,
    ingredients.WATER_CEMENT,
    EQUIVALENT_WATER_CEMENT,
    ingredients.BINDER,
    _share("sand_share", "sand share, of all aggregate, by mass"),
    *(_share(f"{c.name}_share", f"{c.label}'s share of the binder") for c in ingredients.ADDITIONS),
    *(replace(column, limits=(0, 5000)) for column in ingredients.AMOUNTS),
    age("unknown"),
)
_QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        quantities.RECYCLED_SHARE,
        quantities.RECYCLED_SAND_SHARE,
        quantities.WATER_BINDER,
        quantities.WATER_CEMENT,
        quantities.BINDER,
        quantities.SAND_SHARE,
        *quantities.SHARES_OF_BINDER,
        *map(amount_of, MATERIALS),
    )
}


class LimitOrigin(Enum):
    USER = "as you ask"
    EXPOSURE = "for the exposure"
    MATERIALS = "not among the materials"
    VOLUME = "one cubic metre, less its air"
    MODEL = "the model's training range"
    REAL_MIXES = "as in real mixes"


class Limit(NamedTuple):
    """The least or the most of one quantity."""

    quantity: Quantity
    is_most: bool
    value: float
    origin: LimitOrigin
    widest: float | None = None  # how far it gives way to other limits, if it does

    def plane(self) -> tuple[Floats, float]:
        """A normal and a bound: the limit holds where normal @ mix <= bound."""
        sign = 1 if self.is_most else -1
        total, divisor = vector(self.quantity.sum_of), vector(self.quantity.divided_by)
        if divisor.any():
            return sign * (total - self.value * divisor), 0.0
        return sign * total, sign * self.value


BAD_LIMIT = Template(
    "bad_limit", "column typed why", "the limit on {column:name} is {typed!r}, {why}"
)
_MALFORMED = f"and must be a value, or LOW{BETWEEN}HIGH"


def between(quantity: Quantity, interval: Interval, origin: LimitOrigin) -> Iterator[Limit]:
    """No amount is negative, so a least of zero is no limit."""
    low, high = interval
    if low > 0:
        yield Limit(quantity, False, low, origin)
    if high < math.inf:
        yield Limit(quantity, True, high, origin)


def of_model(envelope: Envelope) -> Iterator[Limit]:
    """Past these, an estimate would be extrapolated."""
    ranges = {entry.name: entry.range for entry in envelope.inputs}
    for name in MATERIALS:
        yield from between(amount_of(name), ranges.get(name, (0, 0)), LimitOrigin.MODEL)
    for derived in envelope.derived:
        sums = unit_weights(*derived.sum_of), unit_weights(*derived.divided_by)
        yield from between(
            Quantity(derived.name, derived.unit, *sums), derived.range, LimitOrigin.MODEL
        )


def of_real_mixes(real: RealMixes, plant_mixes: Floats | None = None) -> Iterator[Limit]:
    """A plant's own ranges take the place of the training mixes', and may give way as far."""
    saving = real.water_per_superplasticizer
    ranges = {
        quantity.name: (quantity, real.spreads[quantity.name].usual)
        for quantity in quantities.workability_proxies(saving)
        if quantity.name in real.spreads
    }
    if plant_mixes is not None:
        ranges |= {q.name: (q, span) for q, span in quantities.plant_ranges(plant_mixes, saving)}
    for name, (quantity, usual) in ranges.items():
        low, high = real.spreads[name].widest if name in real.spreads else (0, usual[1])
        widest = min(low, usual[0]), max(high, usual[1])
        for limit in between(quantity, usual, LimitOrigin.REAL_MIXES):
            yield limit._replace(widest=widest[limit.is_most])


def of_user(stated: Mapping[str, Interval]) -> Iterator[Limit]:
    for name, interval in stated.items():
        if name not in (AGE, EQUIVALENT_WATER_CEMENT.name):
            yield from between(_QUANTITIES[name], interval, LimitOrigin.USER)


def age_of(stated: Mapping[str, Interval], envelope: Envelope) -> float:
    """Concrete gains strength, so of a range of ages the latest that the model knows is best."""
    low, high = stated.get(AGE, (STANDARD_AGE, STANDARD_AGE))
    latest_seen = next(entry.range[1] for entry in envelope.inputs if entry.name == AGE)
    return max(low, min(high, latest_seen))


def read_limits(given: Mapping[str, Any]) -> dict[str, Interval]:
    """Each is a value, a pair with None for an open end, or text such as "160..180" or "..0.5"."""
    if not isinstance(given, Mapping):
        raise InputError('Give the limits by name, such as {"water": (160, 180)}.')
    stated: dict[str, Interval] = {}
    for name, value in given.items():
        meanings = matches(str(name), LIMITED)
        if len(meanings) != 1:
            known = ", ".join(column.name for column in LIMITED)
            raise InputError(f"There is no limit {excerpt(str(name))!r}. The limits: {known}.")
        column, unit = meanings[0].column, meanings[0].unit
        if column.name in stated:
            raise InputError(f"{column.name} is given twice. Write LOW{BETWEEN}HIGH for both ends.")
        stated[column.name] = _interval(column, unit, value)
    return stated


def _interval(column: Column, unit: Unit, value: Any) -> Interval:
    if isinstance(value, str):
        ends = [end.strip() for end in value.split(BETWEEN)]
    else:
        ends = [to_cell(end) for end in (value if isinstance(value, tuple | list) else [value])]
    typed = excerpt(BETWEEN.join(ends))
    if not any(ends) or len(ends) > 2 or "..." in typed:
        raise InputError(BAD_LIMIT(column.name, typed, _MALFORMED))
    if ends[-1].endswith("%") and ends[0][-1:].isdigit():  # as in 30..50%
        ends[0] += "%"
    low, high = (
        _end(end, column, unit, typed) if end else open_end
        for end, open_end in ((ends[0], 0.0), (ends[-1], math.inf))
    )
    if low > high:
        raise InputError(BAD_LIMIT(column.name, typed, "whose low end is above its high end"))
    return low, high


def _end(cell: str, column: Column, unit: Unit, typed: str) -> float:
    values, unreadable = parse_numbers([cell], column, unit, Notation())
    if unreadable and "-" not in cell[1:]:
        raise InputError(unreadable[0])
    if math.isnan(values[0]):
        raise InputError(BAD_LIMIT(column.name, typed, _MALFORMED))
    if not column.allows(values)[0]:
        span = Voice().span(column.limits, column.unit)
        hint = ", as 0.5 or 50% for half" if column.limits[1] == 1 else ""
        raise InputError(BAD_LIMIT(column.name, typed, f"and must be from {span}{hint}"))
    return float(values[0])
