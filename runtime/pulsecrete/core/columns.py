"""What a table's column can be, and the columns that belong to no one task."""

import math
import re
from typing import Literal

from msgspec import Struct

from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.units import PERCENT, Unit, spellings

Empty = Literal["required", "unknown", "none"]
Interval = tuple[float, float]
YES_OR_NO = (("false", "no", "n", "0"), ("true", "yes", "y", "1"))
SAYS_YES = {*YES_OR_NO[1], "x", "ja", "sí", "si", "sì", "oui", "sim"}


class Column(Struct, frozen=True, cache_hash=True):
    """A column that Pulsecrete reads: a number, a category or free text."""

    name: str
    unit: str = ""
    description: str = ""  # up to its first comma, the label on a page or in a report
    limits: Interval = (-math.inf, math.inf)  # what is physically possible
    empty: Empty = "unknown"  # what an empty cell means
    # A category's code is its position. Its first spelling is its label.
    categories: tuple[tuple[str, ...], ...] = ()
    is_text: bool = False
    entry: str | None = None  # in vocabulary.toml, if not its name. With "", it has no other names.
    known_by_content: bool = False  # its categories' words give it away under any header
    also_in: str = ""  # a unit that equals its own, as litres do for water
    stands_in_for: str = ""  # the input that it can give, where that is empty
    takes_class: bool = False  # "C25/30" is read as its cylinder strength

    @property
    def units(self) -> dict[str, Unit]:
        return spellings(self.unit, self.also_in)

    @property
    def is_share(self) -> bool:
        """Whether it has an ingredient's names, and only its unit tells it from the amount."""
        return bool(self.stands_in_for) and self.unit.startswith(PERCENT)

    @property
    def is_number(self) -> bool:
        return not self.is_text and not self.categories

    @property
    def label(self) -> str:
        return self.description.partition(",")[0] or self.name.replace("_", " ")

    def spelt(self, value: float) -> str:
        """The cell that is read as this value."""
        return self.categories[int(value)][0] if self.categories else f"{value:.12g}"

    def allows(self, values: Floats) -> Flags:
        """Which values are given, and physically possible."""
        return (values >= self.limits[0]) & (values <= self.limits[1])


def label(name: str) -> Column:
    """A free-text column that names a thing and has no effect on a strength."""
    return Column(name, is_text=True)


def amount(name: str, description: str, limits: Interval, empty: Empty) -> Column:
    return Column(name, "kg/m3", description, limits, empty)


def shape_of(basis: str) -> str | None:
    """The specimen shape that the text names, if any."""
    found = re.search(r"(cub[eo]|w(?:ü|ue?)rfel)|[cz]ylind(?:er|re)|cilindro", basis.lower())
    return ("cube" if found[1] else "cylinder") if found else None


def age(empty: Empty) -> Column:
    return Column(AGE, "days", "age at testing", (0.25, 55_000), empty)


AGE = "age_days"
MAX_AGGREGATE = "max_aggregate_mm"
SPECIFIED = "design_strength_mpa"
MEASURED = Column("measured_mpa", "MPa", "measured strength", limits=(0.1, 400), empty="required")
STUDY = label("study")
BASIS = label("basis")
SPECIMEN = label("specimen")
LOCATION = label("location")
ELEMENT = label("element")
CORE_ID = label("core")
REMARKS = label("remarks")
SAYS_NO = {"", "no", "n", "false", "0", "ok", "not excluded", "include", "included"}
SAYS_NO |= {"keep", "kept", "accept", "accepted", "valid", "use", "used"}
SAYS_NO |= {"nein", "non", "não", "nao"}
DITTO = {'"', "''", "〃", "”", ",,", "-do-", "do.", "ditto", "as above"}
