"""Open two tables under one set of options, so that each option reaches the tables it is for."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.sheets.reading.answers import IGNORE
from pulsecrete.sheets.reading.reader import ReadOptions, Table, open_table
from pulsecrete.sheets.reading.recognition import matches


class Source(NamedTuple):
    path: str | Path | None  # None for a table of the constants alone
    columns: tuple[Column, ...]
    sheet: str | None = None


def open_tables(sources: Sequence[Source], options: ReadOptions) -> list[Table]:
    """A renamed header must be in one table at least. A constant fills the tables that lack it."""
    if sum(source.path == "-" for source in sources) > 1:
        raise InputError("Only one table can come from standard input.")
    every_column = tuple(dict.fromkeys(c for source in sources for c in source.columns))
    known = [*options.renames, *(options.column_map.renames if options.column_map else ())]
    bare = [
        open_table(path, columns, ReadOptions(sheet=sheet, encoding=options.encoding), known)
        for path, columns, sheet in sources
    ]
    for header in options.renames:
        if not any(table.has_column(header) for table in bare):
            names = " nor ".join(table.name or "the input" for table in bare)
            opening = f"Neither {names} has a" if len(bare) > 1 else f"{names} has no"
            raise InputError(f"{opening} column {header!r}.")

    def is_for(name: str, source: Source) -> bool:
        """An unknown name is for every table, and is refused there."""
        return bool(matches(name, source.columns)) or not matches(name, every_column)

    renames = [
        {
            header: name if is_for(name, source) else IGNORE
            for header, name in options.renames.items()
            if table.has_column(header)
        }
        for source, table in zip(sources, bare, strict=True)
    ]
    constants: list[dict[str, str]] = [{} for _ in sources]
    for name, cell in options.constants.items():
        wanting = [index for index, source in enumerate(sources) if is_for(name, source)]
        lacking = [i for i in wanting if not _gives(bare[i], renames[i], name, sources[i].columns)]
        # Where every table has the column, the clash is reported as for a single table.
        for index in lacking or wanting:
            constants[index][name] = cell
    tables = [
        table.with_options(options._replace(renames=own_renames, constants=own_constants))
        for table, own_renames, own_constants in zip(bare, renames, constants, strict=True)
    ]
    return [table.with_answers(s.columns) for table, s in zip(tables, sources, strict=True)]


def _gives(table: Table, renames: dict[str, str], name: str, columns: tuple[Column, ...]) -> bool:
    meant = tuple(match.column for match in matches(name, columns))
    headers = [renames.get(header, header) for header in table.header]
    return any(matches(header, meant) for header in headers if header)
