"""Many places, kept by column. A region may have 100,000, too many for an object each."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pulsecrete.core.arrays import Flags, Ints
from pulsecrete.core.groups import Groups
from pulsecrete.core.places import Place, name_key, region_key

Parent = tuple[str, str]  # a region and an element


@dataclass(frozen=True, eq=False)
class PlaceList(Sequence[Place]):
    """A `Place` is made only when it is asked for. Parts of a list share its columns."""

    parents: Sequence[Parent]
    parent_of: Ints
    locations: str  # one after another
    starts: Ints  # of each location, and then the end of the last
    exclusions: Mapping[int, str]
    rows: Ints  # those of the columns that are in this list

    @classmethod
    def of(cls, places: Sequence[Place]) -> "PlaceList":
        if isinstance(places, PlaceList):
            return places
        parents = [(place.region, place.element) for place in places]
        return cls.of_columns(
            list(dict.fromkeys(parents)),
            Groups.of_keys(parents).of_row,
            [[place.location for place in places]],
            {row: place.exclusion for row, place in enumerate(places) if place.exclusion},
        )

    @classmethod
    def of_columns(
        cls,
        parents: Sequence[Parent],
        parent_of: Ints,
        locations: Iterable[Sequence[str]],
        exclusions: Mapping[int, str],
    ) -> "PlaceList":
        """The locations come in parts."""
        texts, lengths = [], [np.zeros(1, dtype=np.int64)]
        for part in locations:
            texts.append("".join(part))
            lengths.append(np.fromiter(map(len, part), dtype=np.int64))
        starts = np.cumsum(np.concatenate(lengths), dtype=np.int32)
        rows = np.arange(len(parent_of), dtype=np.int32)
        return cls(parents, parent_of.astype(np.int32), "".join(texts), starts, exclusions, rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return replace(self, rows=self.rows[index])
        row = self.rows[index]
        location = self.locations[self.starts[row] : self.starts[row + 1]]
        region, element = self.parents[self.parent_of[row]]
        return Place(region, element, location, self.exclusions.get(row, ""))

    def take(self, positions: Ints) -> "PlaceList":
        rows = self.rows[positions]
        # A large region is often taken whole, and is then held once.
        return self if np.array_equal(rows, self.rows) else replace(self, rows=rows)

    @property
    def labels(self) -> Sequence[str]:
        return _Labels(self)

    @property
    def is_excluded(self) -> Flags:
        return np.isin(self.rows, list(self.exclusions))

    def by_region(self) -> tuple[list[str], Groups]:
        """The regions, as first spelt, and each place's."""
        return self._grouped(0, region_key)

    def by_element(self) -> tuple[list[str], Groups]:
        return self._grouped(1, name_key)

    def named_as(self, others: Collection[Place]) -> Flags:
        """Which have the element and the location of one of the others."""
        wanted = {place.key_in_region for place in others}
        locations = {location for _, location in wanted}
        found = np.zeros(len(self), dtype=bool)
        if not wanted:
            return found
        for position, location in enumerate(self.each_location()):
            if name_key(location) in locations:
                found[position] = self[position].key_in_region in wanted
        return found

    def each_location(self) -> Iterator[str]:
        spans = map(slice, self.starts[self.rows].data, self.starts[self.rows + 1].data)
        return map(self.locations.__getitem__, spans)

    def _grouped(self, part: int, key: Callable[[str], str]) -> tuple[list[str], Groups]:
        """By one part of their parents, in the order of first use."""
        parent_of = self.parent_of[self.rows]
        in_use = parent_of[np.sort(np.unique(parent_of, return_index=True)[1])]
        names = [self.parents[parent][part] for parent in in_use.tolist()]
        groups = Groups.of_keys(map(key, names))
        of_parent = np.zeros(len(self.parents), dtype=np.int32)
        of_parent[in_use] = groups.of_row
        spelt = [names[row] for row in groups.first_row(np.ones(len(names), dtype=bool))]
        return spelt, Groups(of_parent[parent_of], groups.count)


class _Labels(Sequence[str]):
    def __init__(self, places: PlaceList) -> None:
        self._places = places

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        found = self._places[index]
        return _Labels(found) if isinstance(index, slice) else found.label
