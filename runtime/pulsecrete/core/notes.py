"""Cautions, refusals and remarks as codes with their values, and the voices that word them.

A rule returns a `Note`. The interface that shows it chooses a `Voice`, which decides what a column
is called, the unit of a strength, and what advice follows.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from msgspec import Struct

if TYPE_CHECKING:
    from pulsecrete.core.columns import Column
    from pulsecrete.core.scale import Scale


class Note(Struct, frozen=True, tag_field="code", tag=True):
    """Its class is its code, and its fields are its values."""

    def finding(self, voice: "Voice") -> str:
        """What was found."""
        raise NotImplementedError

    def advice(self, voice: "Voice") -> str:
        """What to do about it, in words that name no interface's controls."""
        return ""

    def typed_cell(self) -> tuple[str, str] | None:
        """The column and the text of a cell that gave no number, if that is what was found."""
        return None


RowNotes = dict[int, list[Note]]
Advice = Mapping[str, Callable[[Any], str]]  # by code


@dataclass(frozen=True)
class Voice:
    """How one interface words notes."""

    labels: Mapping[str, "Column"] = field(default_factory=dict)  # columns to call by their label
    own_advice: Advice = field(default_factory=dict)  # advice that names the interface's controls
    advises: bool = True
    most_listed: int | None = 20
    scale: "Scale | None" = None  # for strengths; None is MPa

    def words(self, note: Note) -> str:
        """The finding and any advice, to stand in a cell."""
        finding = note.finding(self)
        if not self.advises:
            return finding
        own = self.own_advice.get(type(note).__name__)
        advice = own(note) if own else note.advice(self)
        return f"{finding}: {advice}" if advice else finding

    def joined(self, notes: Iterable[Note]) -> str:
        return "; ".join(map(self.words, notes))

    def sentence(self, note: Note) -> str:
        """The same, to stand alone."""
        words = self.words(note)
        first_word = words.partition(" ")[0]
        # A file's or a column's name keeps its case.
        if first_word.rstrip(",:").replace("-", "").isalpha():
            words = words[0].upper() + words[1:]
        return words.removesuffix(".") + "."

    def name(self, column: str) -> str:
        known = self.labels.get(column)
        return known.label if known else column

    def names(self, columns: Iterable[str]) -> str:
        return ", ".join(map(self.name, columns))

    def reading(self, column: str, value: float) -> str:
        """Such as "path_mm is 80", or "path length is 80 mm"."""
        known = self.labels.get(column)
        if known is None:
            return f"{column} is {value:g}"
        return f"{known.label} is {value:g} {self.unit(known.unit)}".rstrip()

    def unit(self, unit: str) -> str:
        if not self.labels:
            return unit
        return {"us": "µs", "kg/m3": "kg/m³"}.get(unit, unit)

    def span(self, interval: tuple[float, float], unit: str) -> str:
        low, high = interval
        return f"{low:g} to {high:g} {self.unit(unit)}".rstrip()

    def strength(self, mpa: float) -> str:
        if self.scale is None or self.scale.unit == "MPa":
            return f"{self.number(mpa)} MPa"
        return self.scale.text(mpa)

    def number(self, mpa: float, decimals: int = 2) -> str:
        """A strength without its unit, for a sum."""
        if self.scale is None or self.scale.unit == "MPa":
            return f"{round(mpa, decimals):g}"
        return self.scale.number(mpa)

    def listing(self, names: Sequence[str]) -> str:
        """The names, with a count of any that are cut."""
        shown = names[: self.most_listed]
        more = len(names) - len(shown)
        return ", ".join(shown) + (f" and {more} more" if more else "")


def plural(count: float, noun: str) -> str:
    """Such as "1 core" or "3 cores"."""
    return f"{count:.0f} {noun}{'' if count == 1 else 's'}"
