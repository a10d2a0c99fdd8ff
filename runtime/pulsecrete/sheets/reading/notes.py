"""What can be wrong with a table's header, rows and cells."""

from pulsecrete.core.notes import Note, Voice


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


class UncalculatedFormula(Note, frozen=True):
    column: str

    def finding(self, voice: Voice) -> str:
        return f"{voice.name(self.column)} is a formula that has never been calculated"

    def advice(self, voice: Voice) -> str:
        return "open the workbook in a spreadsheet program, recalculate it and save it"


class UnknownUnit(BadCell, frozen=True):
    def finding(self, voice: Voice) -> str:
        return f"{self._is(voice)}, which is not a number in a known unit"

    def advice(self, voice: Voice) -> str:
        return "correct it"


class PercentCell(BadCell, frozen=True):
    unit: str

    def finding(self, voice: Voice) -> str:
        return f"{self._is(voice)}, a percentage, and is read in {voice.unit(self.unit)}"

    def advice(self, voice: Voice) -> str:
        return 'convert it, or say in the header what it is of, such as "(% of binder)"'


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
        return f"give one of {voice.listing(self.choices)}"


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


class AssumedEncoding(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the file is not UTF-8, and is read as Western European text"

    def advice(self, voice: Voice) -> str:
        return "if its letters look wrong, save it as CSV UTF-8"


class SeveralProblems(Note, frozen=True):
    problems: tuple[Note, ...]

    def finding(self, voice: Voice) -> str:
        listed = "".join(f"\n  - {voice.sentence(problem)}" for problem in self.problems)
        return f"the columns have {len(self.problems)} problems:{listed}"


class UnknownName(Note, frozen=True):
    header: str
    name: str
    known: tuple[str, ...]
    units: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        names = [
            f"{voice.name(name)} ({voice.unit(unit)})" if unit else voice.name(name)
            for name, unit in zip(self.known, self.units, strict=True)
        ]
        return f"cannot read {self.header!r} as {self.name!r}. The columns are: {', '.join(names)}"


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
        return f"the column {self.header!r} may be an ingredient that the model does not know"


class Percentage(DoubtfulHeader, frozen=True):
    column: str
    unit: str

    def finding(self, voice: Voice) -> str:
        return (
            f"the column {self.header!r} is a percentage or a ratio that settles no amount, "
            f"and {voice.name(self.column)} is read in {voice.unit(self.unit)}"
        )

    def advice(self, voice: Voice) -> str:
        return "convert it, or leave it out"


class NotEnough(DoubtfulHeader, frozen=True):
    column: str

    def finding(self, voice: Voice) -> str:
        return (
            f"the column {self.header!r} includes what the aggregates absorb, "
            "and the model takes effective water"
        )

    def advice(self, voice: Voice) -> str:
        return 'add the effective water, or each absorption, such as "RCA absorption (%)"'


class CubeOrCore(DoubtfulHeader, frozen=True):
    def finding(self, voice: Voice) -> str:
        return (
            f"the column {self.header!r} names cubes and stands beside a core's size, "
            "so it may or may not be converted already"
        )

    def advice(self, voice: Voice) -> str:
        return "give the core's own strength, or leave its size out"


class ForeignUnit(DoubtfulHeader, frozen=True):
    unit: str
    suggestion: str
    column: str = ""

    def finding(self, voice: Voice) -> str:
        return f"the column {self.header!r} is not in a unit that converts to {self.unit}"

    def advice(self, voice: Voice) -> str:
        return "convert its values, or leave it out"


class TwoColumns(Note, frozen=True):
    column: str
    headers: tuple[str, str]

    def finding(self, voice: Voice) -> str:
        first, second = self.headers
        return f"two columns give {voice.name(self.column)}: {first!r} and {second!r}"

    def advice(self, voice: Voice) -> str:
        return "remove one"
