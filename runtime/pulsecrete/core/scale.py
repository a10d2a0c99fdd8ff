"""The units and the specimen shape in which results are shown. All work is in SI units."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pulsecrete.core.units import Unit, spellings, squash

UNITS = {"MPa": 1, "psi": 0}  # with the decimals that a reader is shown
CORE = "2:1 core"  # the cylinder that a standard's results are for


class _UsUnit(NamedTuple):
    symbol: str
    factor: float  # one of it, in the SI unit
    decimals: int  # the most that a reader is shown


def _us_unit(si_unit: str, symbol: str, decimals: int) -> _UsUnit:
    return _UsUnit(symbol, spellings(si_unit)[squash(symbol)].factor, decimals)


# These go with psi.
US_UNITS = {
    "MPa": _us_unit("MPa", "psi", 0),
    "m/s": _us_unit("m/s", "ft/s", 0),
    "mm": _us_unit("mm", "in", 2),
    "m": _us_unit("m", "ft", 2),
    "kN": _us_unit("kN", "lbf", 0),
    "km/s": _UsUnit("ft/s", 0.3048e-3, 0),
    "GPa": _UsUnit("ksi", 6.894757293e-3, 0),
    "m³": _UsUnit("yd³", 0.9144**3, 0),
    "kg/m³": _UsUnit("lb/ft³", 16.01846337, 0),  # a density; a mix's amounts are in "kg/m3"
}
_ENDINGS = {"_mpa": "MPa", "_m_s": "m/s", "_mm": "mm", "_m": "m", "_kn": "kN"}
_NOMINAL = re.compile(r"(\d+(?: (?:x|to) \d+)?) (mm|MPa|m/s)\b")


def unit_in_name(column: str) -> str:
    """The SI unit that a column's name ends in, if US units have another for it."""
    return next((unit for ending, unit in _ENDINGS.items() if column.endswith(ending)), "")


class Scale(NamedTuple):
    unit: str = "MPa"
    shape_factor: float = 1.0  # from the shape that the strengths are for, to the one shown
    specimen: str = ""  # the one shown; empty for strengths that are shown as they came

    @property
    def decimals(self) -> int:
        return UNITS[self.unit]

    @property
    def label(self) -> str:
        """For a heading, an axis or a key, such as "MPa, cube"."""
        return f"{self.unit}, {self.specimen}" if self.specimen else self.unit

    @property
    def paper(self) -> str:
        """As CSS names it."""
        return "A4" if self.unit == "MPa" else "letter"

    def converts(self, si_unit: str) -> bool:
        return self.unit != "MPa" and si_unit in US_UNITS

    def unit_for(self, si_unit: str) -> Unit:
        """The unit in which a quantity is shown and typed."""
        return Unit(*US_UNITS[si_unit][:2]) if self.converts(si_unit) else Unit(si_unit, 1)

    def amount(self, value: float, si_unit: str, si_format: str = "g") -> str:
        """Any quantity's number, as shown. In US units, its unit sets its decimals."""
        if not self.converts(si_unit):
            return format(value, si_format)
        _, factor, decimals = US_UNITS[si_unit]
        text = f"{value / factor:,.{decimals}f}"
        return text.rstrip("0").rstrip(".") if decimals else text

    def measure(self, value: float, si_unit: str, si_format: str = "g") -> str:
        """Such as "101.6 mm", or "4 in"."""
        return f"{self.amount(value, si_unit, si_format)} {self.unit_for(si_unit).symbol}"

    def slope(self, mpa_per_unit: float, si_unit: str) -> str:
        """A strength for each unit of a reading, as shown."""
        slope = self.value(mpa_per_unit) * self.unit_for(si_unit).factor
        return f"{slope:.5g}"

    def nominal(self, words: str) -> str:
        """Our own words for a size or a range, so that "150 x 300 mm" may be "6 x 12 in"."""

        def restated(found: re.Match[str]) -> str:
            symbol, factor = self.unit_for(found[2])
            numbers = re.sub(r"\d+", lambda each: f"{int(each[0]) / factor:,.0f}", found[1])
            return f"{numbers} {symbol}" if self.converts(found[2]) else found[0]

        return _NOMINAL.sub(restated, words)

    def value(self, mpa: Any) -> Any:
        """One strength or an array of them, as shown."""
        if self.unit == "MPa" and self.shape_factor == 1:
            return mpa
        return mpa * (self.shape_factor / self.unit_for("MPa").factor)

    def number(self, mpa: float, more_decimals: int = 0) -> str:
        if self.unit == "MPa":
            return f"{self.value(mpa):.{self.decimals + more_decimals}f}"
        return f"{self.value(mpa):,.{self.decimals}f}"

    def text(self, mpa: float, more_decimals: int = 0) -> str:
        return f"{self.number(mpa, more_decimals)} {self.unit}"

    def labelled(self, mpa: float, more_decimals: int = 0) -> str:
        """For a sentence, such as "36.8 MPa (cube)"."""
        return f"{self.text(mpa, more_decimals)} ({self.specimen})"

    def headline(self, mpa: float) -> str:
        """Never rounded up to a whole number of MPa, which may be a class's limit."""
        rounded = round(self.value(mpa), self.decimals)
        if self.unit == "MPa" and rounded.is_integer() and rounded > self.value(mpa) + 1e-6:
            return f"{math.floor(100 * self.value(mpa)) / 100:.2f} MPa"
        return self.text(mpa)

    def name(self, column: str) -> str:
        """A result's column, whose name ends in its unit."""
        unit = unit_in_name(column)
        if not self.converts(unit):
            return column
        ending = US_UNITS[unit].symbol.replace("/", "_")
        return f"{column[: -len(unit)]}{ending}"

    def names(self, columns: Sequence[str]) -> list[str]:
        return list(map(self.name, columns))

    def record(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """A row or a set of columns, with its quantities converted and renamed."""
        return {self.name(name): self._cell(name, cell) for name, cell in record.items()}

    def records(self, records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        return list(map(self.record, records))

    def _cell(self, column: str, cell: Any) -> Any:
        unit = unit_in_name(column)
        if cell is None or isinstance(cell, str | list):  # a list is a column of texts
            return cell
        if unit == "MPa":
            return self.value(cell)
        return cell / US_UNITS[unit].factor if self.converts(unit) else cell
