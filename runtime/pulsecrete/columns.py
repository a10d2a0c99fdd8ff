"""What a table's column can be, and the columns that belong to no one task."""

import math
from typing import Literal

from msgspec import Struct

Empty = Literal["required", "unknown", "none"]
Interval = tuple[float, float]


class Column(Struct, frozen=True, cache_hash=True):
    """A column that Pulsecrete reads: a number, a category or free text."""

    name: str
    unit: str = ""
    description: str = ""
    limits: Interval = (-math.inf, math.inf)  # what is physically possible
    empty: Empty = "unknown"  # what an empty cell means
    aliases: str = ""  # other names, comma-separated
    # A category's code is its position. Its first spelling is its label.
    categories: tuple[tuple[str, ...], ...] = ()
    is_text: bool = False
    changes_strength: bool = True  # if so, a header that nearly names it is an error

    @property
    def is_number(self) -> bool:
        return not self.is_text and not self.categories


def label(name: str, aliases: str = "") -> Column:
    """A free-text column that names a thing and has no effect on a strength."""
    return Column(name, aliases=aliases, is_text=True, changes_strength=False)


MEASURED = Column(
    "measured_mpa",
    "MPa",
    "measured compressive strength",
    limits=(0.1, 400),
    empty="required",
    aliases="measured, measured strength, strength, compressive strength, cs, cs fck, fc, fcm, "
    "core strength, crushing strength",
)
STUDY = label("study", "laboratory, lab, ref, literature, citation")
BASIS = label("basis")
LOCATION = label("location", "location id, point, core, core id")
REGION = label("region", "test region")
