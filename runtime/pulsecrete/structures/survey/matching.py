"""Find a core's place in a survey."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from pulsecrete.core.errors import InputError
from pulsecrete.core.places import UNNAMED_REGION, Place, name_key, region_key
from pulsecrete.core.spelling import is_slip_for
from pulsecrete.sheets.region_choice import CORE_MAY_BE_OF_REGION
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.survey import Survey


class Matcher:
    """An element or a region that the core leaves empty may be any."""

    def __init__(self, survey: Survey) -> None:
        self._places = survey.places
        self._regions = survey.region_names
        self._has_locations = any(place.is_named for place in survey.places)
        self._has_elements = any(place.element for place in survey.places)
        self._by_location: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, place in enumerate(survey.places):
            element, location = place.key_in_region
            self._by_location[location].append(index)
            self._by_name[element, location].append(index)

    def completed(self, place: Place) -> Place:
        """The survey's spelling of the place, if it has just one such."""
        index = self.index_of(place)
        return place if index is None else replace(self._places[index], exclusion="")

    def has(self, place: Place) -> bool:
        return bool(self._matches(place))

    def index_of(self, place: Place) -> int | None:
        """Where the survey has the place, if it has just one such."""
        found = self._matches(place)
        return found[0] if len(found) == 1 else None

    def region_of(self, place: Place, others: Mapping[str, str], chosen: str | None) -> str:
        """For a core that is at none of its places. `others` are the cores' regions, by key."""
        regions = {**others, **self._regions}
        if place.region:
            return self._named_region(place, regions)
        element = name_key(place.element)
        holding = {
            region_key(region): region
            for region, own in self._places.parents
            if element and own and self._may_be(element, name_key(own))
        }
        if chosen is not None and (not holding or region_key(chosen) in holding):
            return chosen
        candidates = list((holding or regions).values())
        if len(candidates) > 1:
            names = tuple(name or UNNAMED_REGION for name in candidates)
            raise InputError(notes.CORE_OF_WHICH_REGION(place.label, names))
        return next(iter(candidates), "")

    def surveys(self, region: str) -> bool:
        return region_key(region) in self._regions

    def _named_region(self, place: Place, regions: Mapping[str, str]) -> str:
        """A region with no survey must not look like a slip for another."""
        key = region_key(place.region)
        if key in self._regions:
            return self._regions[key]
        for other, name in regions.items():
            is_there = self.has(replace(place, region=name or UNNAMED_REGION))
            if other != key and (is_slip_for(key, other) or (other in self._regions and is_there)):
                meant = name or UNNAMED_REGION
                raise InputError(CORE_MAY_BE_OF_REGION(place.label, place.region, meant))
        return place.region

    def only_match(self, place: Place, name: str) -> int:
        if not self._has_locations:
            raise InputError(notes.NO_LOCATIONS())
        found = self._matches(place)
        if not found:
            if place.region:
                name = f"{name} in region {place.region!r}"
            raise InputError(notes.CoreMatchesNoPlace(name, self._similar(place)))
        if len(found) > 1:
            labels = tuple(self._places[index].full_label for index in found)
            raise InputError(notes.CORE_MATCHES_SEVERAL(name, labels))
        return found[0]

    def _matches(self, place: Place) -> list[int]:
        if not place.is_named:
            return []
        region, element, location = place.key

        def fits(index: int) -> bool:
            own_region, own_element, _ = self._places[index].key
            return region in ("", own_region) and self._may_be(element, own_element)

        exact = self._by_name.get((element, location), ()) if element else ()
        return list(filter(fits, exact)) or list(filter(fits, self._by_location.get(location, ())))

    def _may_be(self, of_core: str, of_place: str) -> bool:
        """A core's element may lack its floor, and a survey may name no elements at all."""
        if of_core in ("", of_place) or not self._has_elements:
            return True
        return of_core[0].isalpha() and of_place.endswith(f" {of_core}")

    def _similar(self, place: Place) -> tuple[str, ...]:
        from difflib import get_close_matches

        locations = get_close_matches(name_key(place.location), self._by_location, 3)
        labels = [self._places[i].full_label for name in locations for i in self._by_location[name]]
        return tuple(get_close_matches(place.full_label, labels, 3, cutoff=0))
