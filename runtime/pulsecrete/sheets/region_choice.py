"""Keep to one region's cores, without losing one whose region is mistyped."""

from collections import Counter
from collections.abc import Callable, Collection

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note, Template, Voice, plural
from pulsecrete.core.places import REGION, Place, region_key
from pulsecrete.core.spelling import is_slip_for
from pulsecrete.sheets.rows import Sheet, row_places


def in_region(
    sheet: Sheet,
    region: str,
    known_regions: Collection[str] = (),
    exists: Callable[[Place], bool] = lambda place: False,
) -> Sheet:
    """The rows that name the region, or none. A survey gives its regions' keys and its places."""
    wanted = region_key(region)
    names = sheet.readings.text(REGION.name)
    is_other = np.array([bool(name) and region_key(name) != wanted for name in names], dtype=bool)
    if not is_other.any():
        return sheet
    places, _ = row_places(sheet.readings, sheet.row_names)
    for place in places:
        key = region_key(place.region)
        if not place.region or key == wanted:
            continue
        is_misspelt = key not in known_regions and is_slip_for(key, wanted)
        if is_misspelt or (exists(replace(place, region=region)) and not exists(place)):
            raise InputError(CORE_MAY_BE_OF_REGION(place.label, place.region, region))
    others = Counter(name for name, other in zip(names, is_other, strict=True) if other)
    sheet.notes.append(OtherRegionsLeftOut(tuple(others.items())))
    return sheet.take(np.flatnonzero(~is_other))


CORE_MAY_BE_OF_REGION = Template(
    "core_may_be_of_region",
    "core stated region",
    "the result at {core} names the region {stated!r}, and seems to be of {region!r}",
    advice="correct its region, or take it out of the sheet",
)


class OtherRegionsLeftOut(Note, frozen=True):
    code = "other_regions_left_out"
    rows: tuple[tuple[str, int], ...]  # how many each region has

    def finding(self, voice: Voice) -> str:
        counts = [f"{plural(count, 'row')} of {region!r}" for region, count in self.rows]
        return f"left out, as of other regions: {voice.listing(counts)}"


def only_region(sheet: Sheet | None) -> str:
    """The region that all of a sheet's rows name, if they name one."""
    names = {region_key(name): name for name in sheet.readings.text(REGION.name)} if sheet else {}
    return next(iter(names.values())) if len(names) == 1 else ""


CORE_NAMES_NO_REGION = Template(
    "core_names_no_region",
    "core",
    "the result at {core} names no region, and other results do",
    advice="give its region",
)
SEVERAL_REGIONS = Template(
    "several_regions",
    "regions",
    "a calibration is for one region, and the results are from {regions:quoted}",
    advice="choose a region",
)
