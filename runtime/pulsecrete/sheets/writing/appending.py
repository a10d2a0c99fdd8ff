"""Write a user's table with columns added, in the form in which it came."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pulsecrete.core import sizes
from pulsecrete.core.files import replacing
from pulsecrete.core.notes import Note, Template
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.reader import Block, Table
from pulsecrete.sheets.writing.writer import choose_form, header_with, write_table

Added = Iterable[tuple[Block, Sequence[Any]]]  # rows, with a column of values for each added name


NOT_KEPT = Template(
    "not_kept", "things", "the new workbook cannot keep these of the original: {things:list}"
)
TABLE_ONLY = Template(
    "table_only",
    "most_cells",
    "the workbook would have over {most_cells:,} cells, so the new one holds only the table, "
    "without its title, formats and other sheets",
)


def write_with_columns(
    table: Table,
    layout: Layout,
    names: Sequence[str],
    added: Added,
    form: str | None,
    output: Path | None,
    decimals: int,
    origin: str = "",
) -> list[Note]:
    """Write each of the table's rows, followed by its added values. Returns what is not kept.

    `origin` names the model and the specimen, in the copy of a workbook.
    """
    notes: list[Note] = []
    if output and table.workbook and table.sheet and choose_form(form, output) == "xlsx":
        from pulsecrete.sheets.writing.workbook_copy import is_small_enough

        if is_small_enough(table.workbook, table.sheet, len(names)):
            return _into_workbook(table, names, added, output, decimals, origin)
        notes.append(TABLE_ONLY(sizes.COPIED_CELLS))
    blocks = ([*block.cells, *values] for block, values in added)
    header = header_with(table.header, names)
    write_table(
        header, blocks, form, output, layout.numeric_positions, decimals, table.dialect(layout)
    )
    return notes


def _into_workbook(
    table: Table, names: Sequence[str], added: Added, output: Path, decimals: int, origin: str
) -> list[Note]:
    from pulsecrete.sheets.writing.added_columns import add_columns, add_origin
    from pulsecrete.sheets.writing.workbook_copy import copy_of

    assert table.workbook and table.sheet
    constants = table.options.constants
    with replacing(output) as draft:
        copy = copy_of(table.workbook)
        blocks = (
            (block.lines, [*([_typed(c)] * len(block.lines) for c in constants.values()), *values])
            for block, values in added
        )
        sheet = copy.book[copy.titles[table.sheet]]
        header = add_columns(sheet, table.header_line, [*constants, *names], blocks, decimals)
        if origin:
            add_origin(header[len(constants)], origin)
        copy.save(draft)
    return [NOT_KEPT(tuple(copy.lost))] if copy.lost else []


def _typed(constant: str) -> str | int:
    is_whole = constant.isascii() and constant.isdecimal() and str(int(constant)) == constant[:15]
    return int(constant) if is_whole else constant
