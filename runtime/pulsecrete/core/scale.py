"""The unit and the specimen shape in which strengths are shown. All work is in MPa."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pulsecrete.core.units import spellings, squash

UNITS = {"MPa": 1, "psi": 0}  # with the decimals that a reader is shown
CORE = "2:1 core"  # the cylinder that a standard's results are for
_ENDING = "_mpa"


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

    def value(self, mpa: Any) -> Any:
        """One strength or an array of them, as shown."""
        if self.unit == "MPa" and self.shape_factor == 1:
            return mpa
        return mpa * (self.shape_factor / spellings("MPa")[squash(self.unit)].factor)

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
        """A result's column, which ends in its unit if it holds strengths."""
        is_strength = column.endswith(_ENDING)
        return f"{column.removesuffix(_ENDING)}_{self.unit.lower()}" if is_strength else column

    def names(self, columns: Sequence[str]) -> list[str]:
        return list(map(self.name, columns))

    def record(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """A row or a set of columns, with its strengths converted and renamed."""
        return {
            self.name(name): self.value(cell) if _is_strength(name, cell) else cell
            for name, cell in record.items()
        }

    def records(self, records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        return list(map(self.record, records))


def _is_strength(name: str, cell: Any) -> bool:
    return name.endswith(_ENDING) and cell is not None and not isinstance(cell, str)
