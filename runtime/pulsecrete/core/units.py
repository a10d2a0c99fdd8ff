"""Units as engineers write them, and their factors to the units that models use."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple


class Unit(NamedTuple):
    """A unit, and what one of it is in the model's unit."""

    symbol: str
    factor: float


PERCENT, OF_BINDER, OF_CEMENT = "%", "% of binder", "% of cement"


def _percent_of(*things: str) -> str:
    ways = ("", "of-", "by-", "of-total-", "wt-", "wt-of-", "by-weight-of-", "by-mass-of-")
    names = [f"{thing}{ending}" for thing in things for ending in ("", "-mass", "-weight")]
    return " ".join(f"%-{way}{name}" for way in ways for name in names)


# Model unit -> symbol -> (factor, other spellings).
CONVERSIONS: dict[str, dict[str, tuple[float, str]]] = {
    "m/s": {
        "m/s": (
            1,
            "m/sec mps ms-1 metres/second meters/second metres-per-second meters-per-second",
        ),
        "km/s": (1000, "km/sec kms-1 mm/us"),
        "ft/s": (0.3048, "ft/sec fps feet/s feet/sec feet-per-second"),
    },
    "mm": {
        "mm": (1, "millimetres millimeters"),
        "cm": (10, ""),
        "m": (1000, "metres meters"),
        "in": (25.4, "inch inches"),
        "ft": (304.8, "feet"),
    },
    "m": {"m": (1, "metres meters"), "mm": (1e-3, ""), "cm": (0.01, ""), "ft": (0.3048, "feet")},
    "us": {
        "us": (1, "usec microsec microsecond microseconds"),
        "ms": (1e3, "msec"),
        "s": (1e6, "sec seconds"),
    },
    "s": {"s": (1, "sec seconds"), "min": (60, "minutes")},
    "min": {"min": (1, "mins minutes"), "h": (60, "hr hours"), "s": (1 / 60, "sec seconds")},
    "days": {
        "days": (1, "d day tage tagen días dias jours jour j giorni gg"),
        "hours": (1 / 24, "h hr hrs hour stunden horas heures ore"),
        "weeks": (7, "wk wks week wochen semanas semaines settimane"),
        "months": (365.25 / 12, "mo month monate meses mois mesi"),
        "years": (365.25, "y yr yrs year jahre años anos ans anni"),
    },
    "deg": {"deg": (1, "degree degrees o")},
    "kHz": {"kHz": (1, ""), "Hz": (1e-3, ""), "MHz": (1e3, "")},
    "kg/m3": {
        "kg/m3": (1, "kgm-3 kg/cum kg/cbm kg-per-m3 kg-per-cubic-metre kg-in-a-m3-mixture"),
        "lb/yd3": (0.593276421, "lbs/yd3 pcy lb/cy lbs/cy lb/cu-yd lbs/cu-yd"),
        "lb/ft3": (16.01846337, "pcf"),
    },
    "l/m3": {"l/m3": (1, "lt/m3 ltr/m3 lit/m3 litre/m3 litres/m3 liter/m3 liters/m3 l/cum")},
    PERCENT: {"%": (1, "wt-% %-wt %-by-weight %-by-mass percentage pct")},
    OF_BINDER: {OF_BINDER: (1, "%-bwob " + _percent_of("b", "binder", "cementitious"))},
    OF_CEMENT: {OF_CEMENT: (1, "%-bwoc " + _percent_of("c", "cement"))},
    "kN": {
        "kN": (1, "kilonewtons"),
        "N": (1e-3, "newtons"),
        "lbf": (0.004448221615, "lb lbs pounds"),
        "kip": (4.448221615, "kips"),
        "kgf": (0.00980665, ""),
        "tf": (9.80665, "tonnes"),
    },
    "MPa": {
        "MPa": (1, "N/mm2 megapascals"),
        "kPa": (1e-3, ""),
        "psi": (0.006894757293, ""),
        "ksi": (6.894757293, ""),
        "kgf/cm2": (0.0980665, "kg/cm2"),
    },
}


def plain(text: str) -> str:
    """Lower case, with superscripts, the micro sign, % and inch marks spelled out."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.replace("μ", "u").replace("%", " percent ").replace('"', " in ")


def squash(text: str) -> str:
    """Only the letters and digits, so that "m/s", "M S" and "m_s" compare equal."""
    return re.sub(r"[\W_]+", "", plain(text))


@cache
def spellings(model_unit: str, also_in: str = "") -> dict[str, Unit]:
    """The units that convert to `model_unit`, by squashed spelling. No spelling means itself.

    `also_in` is a unit that is equal to it for one material, as litres are for water.
    """
    known = {"": Unit(model_unit, 1)}
    for symbol, (factor, others) in (
        CONVERSIONS.get(model_unit, {}) | CONVERSIONS.get(also_in, {})
    ).items():
        for spelling in (symbol, *others.split()):
            known[squash(spelling)] = Unit(symbol, factor)
    return known
