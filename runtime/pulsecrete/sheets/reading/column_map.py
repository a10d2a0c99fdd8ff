"""A user's answers on a table's columns, given once for any number of tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pulsecrete.core.columns import AGE, MEASURED, Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.places import REGION
from pulsecrete.sheets.reading.ages import strength_under
from pulsecrete.sheets.reading.binding import is_an_answer, known_names
from pulsecrete.sheets.reading.recognition import recognise


class ColumnMap(NamedTuple):
    """Unlike an option, an entry that is for another table does nothing."""

    renames: Mapping[str, str] = {}  # header -> the name to read it as, "ignore" or "remark"
    values: Mapping[str, str] = {}  # name -> the cell for every row of a table that lacks it
    source: str = "the map"  # for the account of how a table was read
    # What other kinds of sheet hold, so that any further name is a slip. None: no name is.
    elsewhere: tuple[Column, ...] | None = None

    def is_for_another_sheet(self, name: str, columns: tuple[Column, ...]) -> bool:
        if is_an_answer(name, columns):
            return False
        return self.elsewhere is None or is_an_answer(name, self.elsewhere)

    def check_name(self, name: str, columns: tuple[Column, ...]) -> None:
        """Raises InputError for a name that no kind of sheet knows."""
        if not is_an_answer(name, columns) and not self.is_for_another_sheet(name, columns):
            raise InputError(
                f"In {self.source}, {name!r} is no column's name, or is in no unit of it. "
                f"The names are: {known_names(columns)}."
            )

    def values_for(self, names: Sequence[str], columns: tuple[Column, ...]) -> dict[str, str]:
        """The values of those `columns` that none of a table's `names` gives."""
        columns = tuple(dict.fromkeys((*columns, REGION)))  # it picks a calibration for any table
        found = [column for name in names if name for column, _ in recognise(name, columns)]
        given = {name for column in found for name in (column.name, column.stands_in_for)}
        results = map(strength_under, names) if MEASURED in columns else ()
        if any(result and result.days for result in results):
            given.add(AGE)
        values = {}
        for name, cell in self.values.items():
            self.check_name(name, columns)
            meant = {column.name for column, _ in recognise(name, columns)}
            if meant and given.isdisjoint(meant):
                values[name] = cell
        return values


Recall = Callable[[Sequence[str]], ColumnMap | None]  # any earlier answer on a table's headers
