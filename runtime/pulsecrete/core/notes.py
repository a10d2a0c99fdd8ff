"""Cautions, refusals and remarks as codes with their values, and the voices that word them.

A rule returns a `Note`, most often by filling in a `Template`. The interface that shows it chooses
a `Voice`, which decides what a column is called, the units of quantities, and what advice follows.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, TypeGuard

import msgspec
from msgspec import Struct

from pulsecrete.core.columns import Column
from pulsecrete.core.scale import Scale, unit_in_name

# Each kind of note by its code, once its module is loaded. The record stores these codes.
KINDS: dict[str, "Template | type[Note]"] = {}


class Note(Struct, frozen=True):
    """Subclass it, and state a `code`, only where the words take logic."""

    code: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if isinstance(code := vars(cls).get("code"), str):
            _register(code, cls)

    @property
    def values(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)

    def finding(self, voice: "Voice") -> str:
        """What was found."""
        raise NotImplementedError

    def advice(self, voice: "Voice") -> str:
        """What to do about it, in words that name no interface's controls."""
        return ""

    def typed_cell(self) -> tuple[str, str] | None:
        """The column and the text of a cell that gave no number, if that is what was found."""
        values = self.values
        return (values["column"], values["cell"]) if {"column", "cell"} <= values.keys() else None


class Template:
    """A code, the names of its values, and its words. Calling it with the values gives a note.

    Besides Python's own formats, a field may have one of `_FORMATS`, as in "{places:list}".
    "{@path_mm}" is a column's name in the voice, and `constants` are further fields.
    A strength, velocity, length or load, as in "{path:g} mm", is given in the voice's units.
    """

    def __init__(
        self, code: str, fields: str, finding: str, advice: str = "", **constants: Any
    ) -> None:
        self.code, self.fields = code, tuple(fields.split())
        self.finding, self.advice, self.constants = finding, advice, constants
        _register(code, self)

    def __call__(self, *values: Any, **named: Any) -> "FilledTemplate":
        values += tuple(named.pop(name) for name in self.fields[len(values) :])
        if named or len(values) != len(self.fields):
            raise TypeError(f"{self.code} takes {self.fields}")
        return FilledTemplate(self.code, values)

    def matches(self, note: object) -> TypeGuard["FilledTemplate"]:
        return isinstance(note, FilledTemplate) and note.kind == self.code


class FilledTemplate(Note, frozen=True):
    """A template's note. Its values are its attributes."""

    kind: str
    arguments: tuple[Any, ...]

    @property
    def code(self) -> str:  # type: ignore[override]
        return self.kind

    @property
    def values(self) -> dict[str, Any]:
        return dict(zip(self._template.fields, self.arguments, strict=True))

    def __getattr__(self, name: str) -> Any:
        if name not in self._template.fields:
            raise AttributeError(name)
        return self.values[name]

    def finding(self, voice: "Voice") -> str:
        return voice.fill(self._template.finding, self._template.constants | self.values)

    def advice(self, voice: "Voice") -> str:
        return voice.fill(self._template.advice, self._template.constants | self.values)

    @property
    def _template(self) -> Any:
        return KINDS[self.kind]


def _register(code: str, kind: "Template | type[Note]") -> None:
    if KINDS.setdefault(code, kind) is not kind:
        raise ValueError(f"Two notes have the code {code}.")


def note_of(code: str, values: Mapping[str, Any]) -> Note:
    """The note that has this code and these values, which may have come through JSON."""
    kind = KINDS[code]
    if isinstance(kind, Template):
        return kind(**{name: tuple(v) if isinstance(v, list) else v for name, v in values.items()})
    return msgspec.convert(values, kind)


RowNotes = dict[int, list[Note]]
Advice = Mapping[str, Callable[[Any], str]]  # by code


class Voice(Struct, frozen=True):
    """How one interface words notes."""

    labels: Mapping[str, Column] = {}  # columns to call by their label
    own_advice: Advice = {}  # advice that names the interface's controls
    advises: bool = True
    most_listed: int | None = 20
    scale: Scale = Scale()

    def words(self, note: Note) -> str:
        """The finding and any advice, to stand in a cell."""
        finding = note.finding(self)
        if not self.advises:
            return finding
        own = self.own_advice.get(note.code)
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
            words = capital(words)
        return words.removesuffix(".") + "."

    def fill(self, template: str, values: Mapping[str, Any]) -> str:
        """A template's words. A format's argument is another field, or else stands for itself."""
        words = []
        for text, name, spec, conversion, unit in _parsed(template):
            words.append(text)
            if name is None:
                continue
            if unit:
                words.append(self.scale.measure(values[name], unit, "".join(spec)))
            elif name.startswith("@"):
                words.append(self.name(name[1:]))
            elif spec and spec[0] in _FORMATS:
                arguments = (values.get(argument, argument) for argument in spec[1:])
                words.append(_FORMATS[spec[0]](self, values[name], *arguments))
            else:
                words.append(repr(values[name]) if conversion else format(values[name], *spec))
        return "".join(words)

    def name(self, column: str) -> str:
        known = self.labels.get(column)
        return known.label if known else column

    def names(self, columns: Iterable[str]) -> str:
        return ", ".join(map(self.name, columns))

    def reading(self, column: str, value: float) -> str:
        """Such as "path_mm is 80", or "path length is 80 mm"."""
        known = self.labels.get(column)
        if known is not None and known.unit == "days":
            return f"{known.label} is {age_in_words(value)}"
        if known is not None:
            return f"{known.label} is {self.measure(value, known.unit)}"
        if self.scale.converts(unit := unit_in_name(column)):
            return f"{column} is {self.measure(value, unit)}"
        return f"{column} is {value:g}"

    def measure(self, value: float, unit: str, si_format: str = "g") -> str:
        """A quantity with its unit, in the voice's units."""
        return f"{self.scale.amount(value, unit, si_format)} {self.shown_unit(unit)}".rstrip()

    def shown_unit(self, unit: str) -> str:
        """The one that the voice gives a quantity in."""
        return self.unit(self.scale.unit_for(unit).symbol)

    def unit(self, unit: str) -> str:
        if not self.labels:
            return unit
        return {"us": "µs", "kg/m3": "kg/m³"}.get(unit, unit)

    def span(self, interval: tuple[float, float], unit: str) -> str:
        low, high = interval
        return f"{self.scale.amount(low, unit)} to {self.measure(high, unit)}"

    def strength(self, mpa: float) -> str:
        return f"{self.number(mpa)} {self.scale.unit}"

    def number(self, mpa: float, decimals: int = 2) -> str:
        """A strength without its unit, for a sum."""
        if self.scale.unit == "MPa":
            return f"{round(mpa, decimals):g}"
        return self.scale.number(mpa)

    def listing(self, names: Sequence[object]) -> str:
        """The names, with a count of any that are cut."""
        shown = names[: self.most_listed]
        more = len(names) - len(shown)
        return ", ".join(map(str, shown)) + (f" and {more} more" if more else "")


def age_in_words(days: float) -> str:
    """Such as "28 days", "2.5 years" or "52 years"."""
    years = days / 365.25
    if round(years, 2) < 2:
        return "1 day" if days == 1 else f"{days:g} days"
    return f"{round(years, 1 if years < 10 else 0):g} years"


def capital(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def plural(count: float, noun: str) -> str:
    """Such as "1 core" or "3 cores"."""
    return f"{count:.0f} {noun}{'' if count == 1 else 's'}"


_LEADING_UNIT = re.compile(r" (MPa|k?m/s|mm|kN)(?![\w/])")


@cache
def _parsed(template: str) -> list[tuple[str, str | None, list[str], str | None, str]]:
    """Each field, with the text before it and any unit after it."""
    from string import Formatter  # slow to import, and most estimates have no note

    parts: list[tuple[str, str | None, list[str], str | None, str]] = []
    for text, name, spec, conversion in Formatter().parse(template):
        unit = _LEADING_UNIT.match(text) if parts else None
        if unit:
            parts[-1] = (*parts[-1][:4], unit[1])
        rest = text[unit.end() :] if unit else text
        parts.append((rest, name, (spec or "").split(), conversion, ""))
    return parts


# Each takes the voice, the field's value, and the words that follow the format's name.
_FORMATS: dict[str, Callable[..., str]] = {
    "name": Voice.name,
    "names": Voice.names,
    "unit": Voice.unit,
    "strength": Voice.strength,
    "number": Voice.number,
    "list": Voice.listing,
    "quoted": lambda voice, names: voice.listing(list(map(repr, names))),
    "and": lambda voice, items: " and ".join(i if isinstance(i, str) else f"{i:g}" for i in items),
    "words": lambda voice, note: note if isinstance(note, str) else voice.words(note),
    "joined": Voice.joined,
    "measure": Voice.measure,  # {volume:measure m³}
    "amount": lambda voice, value, unit, si_format: voice.scale.amount(value, unit, si_format),
    "slope": lambda voice, value, unit: voice.scale.slope(value, unit),
    "any_unit": lambda voice, unit: f" {voice.shown_unit(unit)}".rstrip(),  # with a space before it
    "span": Voice.span,  # {limits:span unit}
    "reading": lambda voice, value, column: voice.reading(column, value),  # {value:reading column}
    "plural": lambda voice, count, noun: plural(count, noun),  # {count:plural core}
    "count": lambda voice, items, noun: plural(len(items), noun),  # {places:count place}
}
