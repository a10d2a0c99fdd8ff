"""What can be wrong with a table's header, rows and cells."""

from pulsecrete.core.notes import Note, Template, Voice

LIKELIEST_VALUES = {"rca": 0, "age_days": 28}  # to offer for a table that lacks the column

NOT_A_NUMBER = Template(
    "not_a_number",
    "column cell",
    "{column:name} is {cell!r}, which is not a number",
    advice="correct it",
)
UNCALCULATED_FORMULA = Template(
    "uncalculated_formula",
    "column",
    "{column:name} is a formula that has never been calculated",
    advice="open the workbook in a spreadsheet program, recalculate it and save it",
)
UNKNOWN_UNIT = Template(
    "unknown_unit",
    "column cell",
    "{column:name} is {cell!r}, which is not a number in a known unit",
    advice="correct it",
)
PERCENT_CELL = Template(
    "percent_cell",
    "column cell unit",
    "{column:name} is {cell!r}, a percentage, and is read in {unit:unit}",
    advice='convert it, or say in the header what it is of, such as "(% of binder)"',
)
NOT_AN_AMOUNT = Template(
    "not_an_amount",
    "column cell",
    "{column:name} is {cell!r}, which is not an amount",
    advice="give one, or 0 for none",
)
AMBIGUOUS_NUMBER = Template(
    "ambiguous_number",
    "column cell as_decimal as_thousands",
    "{column:name} is {cell!r}, which is ambiguous, as its separator may mark decimals "
    "({as_decimal:g}) or thousands ({as_thousands:g})",
    advice="retype it",
)
UNKNOWN_CATEGORY = Template(
    "unknown_category",
    "column cell choices",
    "{column:name} is {cell!r}",
    advice="give one of {choices:list}",
)
TOO_MANY_CELLS = Template(
    "too_many_cells",
    "cells width",
    "the row has {cells} cells and the header {width}",
    advice="look for a separator inside a value",
)
TOO_FEW_CELLS = Template(
    "too_few_cells",
    "cells width",
    "the row has {cells} cells and the header {width}, so the last were taken as empty",
    advice="check that none is missing before them",
)
MENTIONS_OTHER_CONCRETE = Template(
    "mentions_other_concrete",
    "header text",
    "{header!r} says {text!r}, and the model is for normal-weight concrete",
    advice="if that is this concrete, do not use the estimate",
)
SUMMARY_ROW = Template(
    "summary_row", "word", "{word!r} marks a summary of other rows", advice="remove it"
)
SEVERAL_SHEETS = Template(
    "several_sheets",
    "file sheets",
    "{file} has a table on each of {sheets:quoted}",
    advice="choose one",
)
ASSUMED_ENCODING = Template(
    "assumed_encoding",
    "",
    "the file is not UTF-8, and is read as Western European text",
    advice="if its letters look wrong, save it as CSV UTF-8",
)


class SeveralProblems(Note, frozen=True):
    code = "several_problems"
    problems: tuple[Note, ...]

    def finding(self, voice: Voice) -> str:
        listed = "".join(f"\n  - {voice.sentence(problem)}" for problem in self.problems)
        return f"the columns have {len(self.problems)} problems:{listed}"


class MissingColumns(Note, frozen=True):
    code = "missing_columns"
    missing: dict[str, tuple[str, ...]]  # each with the columns that could give it instead
    headers: tuple[str, ...]
    alternatives: tuple[str, ...] = ()  # any one of these would do

    def finding(self, voice: Voice) -> str:
        wanted = ""
        for name, sources in self.missing.items():
            instead = f" (or {' and '.join(map(voice.name, sources))})" if sources else ""
            separator = " or " if name in self.alternatives[1:] else ", "
            wanted += (separator if wanted else "") + voice.name(name) + instead
        found = ", ".join(map(repr, self.headers)) or "none"
        return f"no column gives {wanted}. The columns are {found}"

    def advice(self, voice: Voice) -> str:
        return "rename one, or add it"


TWO_MEANINGS = Template(
    "two_meanings",
    "header columns",
    "the column {header!r} may be any of {columns:names}",
    advice="rename it, or leave it out",
)
NO_ROLE = Template(
    "no_role",
    "header likely",  # the headers that it may stand for, the likeliest first
    "the column {header!r} has no known role, and what it holds may change a strength",
    advice="rename it, or leave it out",
)
MISSING_UNIT = Template(
    "missing_unit",
    "header unit likely_unit suggestion",
    "the column {header!r} states no unit, and its values fit {likely_unit:unit}, not {unit:unit}",
    advice="state the unit in its header",
)
TOTAL_BESIDE_PARTS = Template(
    "total_beside_parts",
    "header parts",
    "the column {header!r} seems to include {parts:quoted}, so that some would count twice",
    advice="leave it out, and give its parts",
)
FOREIGN_UNIT = Template(
    "foreign_unit",
    "header unit suggestion column",
    "the column {header!r} is not in a unit that converts to {unit}",
    advice="convert its values, or leave it out",
)
PERCENTAGE = Template(
    "percentage",
    "header column unit",
    "the column {header!r} is a percentage or a ratio that settles no amount, and {column:name} "
    "is read in {unit:unit}",
    advice="convert it, or leave it out",
)
NOT_ENOUGH = Template(
    "not_enough",
    "header column",
    "the column {header!r} includes what the aggregates absorb, and the model takes effective "
    "water",
    advice='add the effective water, or each absorption, such as "RCA absorption (%)"',
)
CUBE_OR_CORE = Template(
    "cube_or_core",
    "header",
    "the column {header!r} names cubes and stands beside a core's size, so it may or may not be "
    "converted already",
    advice="give the core's own strength, or leave its size out",
)
TWO_COLUMNS = Template(
    "two_columns",
    "column first second",
    "two columns give {column:name}: {first!r} and {second!r}",
    advice="remove one",
)
UNKNOWN_NAME = Template(
    "unknown_name",
    "header name known",
    "cannot read {header!r} as {name!r}. The columns are: {known}",
)
