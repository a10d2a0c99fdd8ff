"""Places, and when two names are the same."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pulsecrete.core.columns import ELEMENT, LOCATION, SAYS_NO, SAYS_YES, label
from pulsecrete.core.errors import InputError
from pulsecrete.core.groups import Groups
from pulsecrete.core.notes import Template

UNNAMED_REGION = "Site"  # what readings that name no region are shown under
UNPLACED = "no stated place"  # the location of a core that names only its region or element

_ROW_NAME = re.compile(r"(row|line) \d+")

PlaceKey = tuple[str, str, str]


def name_key(name: str) -> str:
    """Case, spacing and a closing stop do not tell names apart. Signs do, as in "Level -1"."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(" .:")


def region_key(name: str) -> str:
    """Empty for the unnamed region."""
    key = name_key(name)
    return "" if key == UNNAMED_REGION.casefold() else key


class Place(Struct, frozen=True, gc=False):
    """A location within an element within a region, which is one concrete."""

    region: str
    element: str
    location: str
    exclusion: str = ""  # why it is left out of its region's results, if it is

    @property
    def key(self) -> PlaceKey:
        return region_key(self.region), *self.key_in_region

    @property
    def key_in_region(self) -> tuple[str, str]:
        return name_key(self.element), name_key(self.location)

    @property
    def is_named(self) -> bool:
        """If not, it goes by its row in a table, and is no place of any other table."""
        return not _ROW_NAME.fullmatch(self.location)

    @property
    def label(self) -> str:
        """Its name within its region."""
        return f"{self.element} / {self.location}" if self.element else self.location

    @property
    def full_label(self) -> str:
        return f"{self.region} / {self.label}" if self.region else self.label


def group_names(names: Sequence[str]) -> tuple[list[str], Groups]:
    """The distinct names, as first spelt, and which of them each name is."""
    distinct: list[str] = []
    by_key: dict[str, int] = {}
    by_spelling = {}
    for spelling in dict.fromkeys(names):
        by_spelling[spelling] = by_key.setdefault(name_key(spelling), len(distinct))
        if len(by_key) > len(distinct):
            distinct.append(spelling)
    of_name = np.array([by_spelling[name] for name in names], dtype=np.int64)
    return distinct, Groups(of_name, len(distinct))


def find_place(places: Sequence[Place], reference: str) -> int:
    """The one place that "LOCATION", "ELEMENT/LOCATION" or "REGION/ELEMENT/LOCATION" means."""
    wanted = _words(reference)
    found = [index for index, place in enumerate(places) if _answers_to(place, wanted)]
    if not found:
        raise InputError(NO_SUCH_PLACE(reference))
    if len(found) > 1:
        raise InputError(AMBIGUOUS_PLACE(reference, tuple(places[i].full_label for i in found)))
    return found[0]


def _answers_to(place: Place, wanted: list[str]) -> bool:
    location = _words(place.location)
    if not location or wanted[-len(location) :] != location:
        return False
    region, element = _words(_region_name(place)), _words(place.element)
    return wanted[: -len(location)] in ([], element, region, region + element)


def _region_name(place: Place) -> str:
    return place.region or UNNAMED_REGION


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s/,]+", name_key(name))


Names = tuple[str, ...]


NO_SUCH_PLACE = Template("no_such_place", "reference", "the survey has no place {reference!r}")
AMBIGUOUS_PLACE = Template(
    "ambiguous_place",
    "reference places",
    "{reference!r} may be any of {places:quoted}",
    advice="say which",
)
NO_REASON = Template(
    "no_reason",
    "place given",
    "{given!r} is no reason to exclude {place}",
    advice="say why it is excluded",
)


def excluded(place: Place, reason: str) -> Place:
    """The place, left out for a reason that says something."""
    reason = reason.strip()
    if reason.lower() in SAYS_NO | SAYS_YES:
        raise InputError(NO_REASON(place.label, reason))
    return replace(place, exclusion=reason)


REGION = label("region")
FLOOR = label("floor")
EXCLUSION = label("exclusion_reason")
WITHDRAWAL = label("withdrawal_reason")


PLACE_COLUMNS = (REGION, FLOOR, ELEMENT, LOCATION)
