"""Read a survey's sheet and a sheet of cores, from files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Voice
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.numbers import Dialect
from pulsecrete.sheets.reading.paired import Source, open_tables
from pulsecrete.sheets.reading.reader import Block, ReadOptions, Table
from pulsecrete.sheets.rows import Sheet


class ReadSheet(NamedTuple):
    """A sheet, with the table that it came from."""

    sheet: Sheet
    table: Table
    layout: Layout
    block: Block

    @classmethod
    def of(cls, table: Table, form: Form) -> "ReadSheet":
        try:
            plan, layout = form.lay_out(table)
            block = table.whole(layout.checked())
            names = [f"line {line or 1}" for line in block.lines]
            return cls(plan.sheet(block.readings, layout, names), table, layout, block)
        except InputError as error:
            raise error.within(table.name) from None

    @property
    def dialect(self) -> Dialect:
        return self.table.dialect(self.layout)

    def account(self, voice: Voice) -> Iterator[str]:
        """How it was read."""
        said = [*self.table.notes(self.layout, voice), *map(voice.sentence, self.sheet.notes)]
        for sentence in said:
            yield f"{self.table.name}: {sentence}" if self.table.name else sentence


class SheetFile(NamedTuple):
    path: str | Path | None  # None for a sheet of the constants alone
    form: Form
    sheet: str | None = None


def read_files(files: list[SheetFile], options: ReadOptions) -> list[ReadSheet]:
    """The options reach every sheet that they are for."""
    tables = open_tables([Source(f.path, f.form.columns, f.sheet) for f in files], options)
    return [ReadSheet.of(table, file.form) for table, file in zip(tables, files, strict=True)]
