"""What can be wrong with a table's header, rows and cells."""

from pulsecrete.notes import Note, Voice


class BadCell(Note, frozen=True):
    """A cell that cannot be read."""

    column: str
    cell: str

    def typed_cell(self) -> tuple[str, str]:
        return self.column, self.cell

    def _is(self, voice: Voice) -> str:
        return f"{voice.name(self.column)} is {self.cell!r}"


class NotANumber(BadCell, frozen=True):
    def finding(self, voice: Voice) -> str:
        return f"{self._is(voice)}, which is not a number"

    def advice(self, voice: Voice) -> str:
        return "correct it"


class UnknownUnit(BadCell, frozen=True):
    def finding(self, voice: Voice) -> str:
        return f"{self._is(voice)}, which is not a number in a known unit"

    def advice(self, voice: Voice) -> str:
        return "correct it"


class NotAnAmount(BadCell, frozen=True):
    def finding(self, voice: Voice) -> str:
        return f"{self._is(voice)}, which is not an amount"

    def advice(self, voice: Voice) -> str:
        return "give one, or 0 for none"


class AmbiguousNumber(BadCell, frozen=True):
    as_decimal: float
    as_thousands: float

    def finding(self, voice: Voice) -> str:
        return (
            f"{self._is(voice)}, which is ambiguous, as its separator may mark decimals "
            f"({self.as_decimal:g}) or thousands ({self.as_thousands:g})"
        )

    def advice(self, voice: Voice) -> str:
        return "retype it"


class UnknownCategory(BadCell, frozen=True):
    choices: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return self._is(voice)

    def advice(self, voice: Voice) -> str:
        return f"give one of {', '.join(self.choices)}"


class TooManyCells(Note, frozen=True):
    cells: int
    width: int

    def finding(self, voice: Voice) -> str:
        return f"the row has {self.cells} cells and the header {self.width}"

    def advice(self, voice: Voice) -> str:
        return "look for a separator inside a value"


class TooFewCells(Note, frozen=True):
    cells: int
    width: int

    def finding(self, voice: Voice) -> str:
        return (
            f"the row has {self.cells} cells and the header {self.width}, "
            "so the last were taken as empty"
        )

    def advice(self, voice: Voice) -> str:
        return "check that none is missing before them"


class SummaryRow(Note, frozen=True):
    word: str

    def finding(self, voice: Voice) -> str:
        return f"{self.word!r} marks a summary of other rows"

    def advice(self, voice: Voice) -> str:
        return "remove it"


class SeveralSheets(Note, frozen=True):
    file: str
    sheets: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return f"{self.file} has a table on each of {', '.join(map(repr, self.sheets))}"

    def advice(self, voice: Voice) -> str:
        return "choose one"


class MissingColumns(Note, frozen=True):
    missing: dict[str, tuple[str, ...]]  # each with the columns that could give it instead
    headers: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        wanted = []
        for name, sources in self.missing.items():
            instead = f" (or {' and '.join(map(voice.name, sources))})" if sources else ""
            wanted.append(voice.name(name) + instead)
        found = ", ".join(map(repr, self.headers)) or "none"
        return f"no column gives {', '.join(wanted)}. The columns are {found}"

    def advice(self, voice: Voice) -> str:
        return "rename one, or add it"


class DoubtfulHeader(Note, frozen=True):
    """A header that could change a strength, whether it were read or left unread."""

    header: str

    def advice(self, voice: Voice) -> str:
        return "rename it, or leave it out"


class TwoMeanings(DoubtfulHeader, frozen=True):
    columns: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return f"the column {self.header!r} may be {' or '.join(map(voice.name, self.columns))}"


class NearMiss(DoubtfulHeader, frozen=True):
    column: str
    unit: str
    suggestion: str  # a header that would be read as the column

    def finding(self, voice: Voice) -> str:
        unit = f" in {voice.unit(self.unit)}" if self.unit else ""
        return f"the column {self.header!r} is close to {voice.name(self.column)}{unit}, but not it"


class UnknownIngredient(DoubtfulHeader, frozen=True):
    def finding(self, voice: Voice) -> str:
        return f"the column {self.header!r} looks like an ingredient that the model does not know"


class Percentage(DoubtfulHeader, frozen=True):
    column: str
    unit: str

    def finding(self, voice: Voice) -> str:
        return (
            f"the column {self.header!r} is a percentage, and {voice.name(self.column)} "
            f"is read in {voice.unit(self.unit)}"
        )

    def advice(self, voice: Voice) -> str:
        return "convert it, or leave it out"


class ForeignUnit(DoubtfulHeader, frozen=True):
    unit: str
    suggestion: str

    def finding(self, voice: Voice) -> str:
        return f"the column {self.header!r} is not in a unit that converts to {self.unit}"

    def advice(self, voice: Voice) -> str:
        return "convert its values"


class TwoColumns(Note, frozen=True):
    column: str
    headers: tuple[str, str]

    def finding(self, voice: Voice) -> str:
        first, second = self.headers
        return f"two columns give {voice.name(self.column)}: {first!r} and {second!r}"

    def advice(self, voice: Voice) -> str:
        return "remove one"
