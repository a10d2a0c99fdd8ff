"""Open a training table at its target, and find the task of one that has none."""

from collections.abc import Mapping, Sequence

from pulsecrete.core.api import Column, InputError, Task, cols, custom_task, label, squash
from pulsecrete.sheets.api import IGNORE, ReadOptions, Table, matches, open_table
from pulsecrete_train.data.named import NAMED_SETS
from pulsecrete_train.data.notes import COLUMNS_UNREAD, Listener
from pulsecrete_train.data.own_columns import as_input

ORIGIN = label("origin")  # "simulated" marks rows that no one measured
LABELS = (cols.STUDY, cols.BASIS, ORIGIN)


def find_task(
    source: str, target: str, options: ReadOptions, keep: Sequence[str], tell: Listener
) -> Task:
    """The task whose inputs are a table's numbers and categories, other than the target."""
    table = open_with_target(source, (), target, options)
    # A column that a map names for a built-in task is an input like any other here.
    fitted = table.renames_for((cols.MEASURED, *LABELS))
    set_aside = {squash(h) for h, name in table.options.renames.items() if fitted[h] == name}
    inputs, unread = [], []
    for header, cells in zip(table.header, table.cells(), strict=True):
        if not header.strip() or squash(header) in set_aside or matches(header, LABELS):
            continue
        found = as_input(header, cells, header.strip() in keep)
        if isinstance(found, Column):
            inputs.append(found)
        else:
            unread.append(f"{header.strip()!r} ({found})")
    if unread:
        tell(COLUMNS_UNREAD(source, ", ".join(unread)))
    if not inputs:
        raise InputError(f"{source} has no column to learn {target!r} from.")
    return custom_task(inputs)


def open_with_target(
    source: str, columns: tuple[Column, ...], target: str | None, options: ReadOptions
) -> Table:
    """The table, with its target read as the measured strength."""
    named = NAMED_SETS.get(source)
    if named and named.only_for:
        raise InputError(
            f"The {source} data states no age and no specimen, so it cannot train or test a "
            f"model. It serves only for {named.only_for}."
        )
    if named and target in (None, cols.MEASURED.name):
        target = named.target
    if target:
        mapped = options.column_map.renames if options.column_map else {}
        own = {header: name for header, name in mapped.items() if squash(header) == squash(target)}
        options = options._replace(renames=_with_target({**own, **options.renames}, target))
    return open_table(
        named.locate() if named else source, (*columns, cols.MEASURED, *LABELS), options
    )


def _with_target(renames: Mapping[str, str], target: str) -> dict[str, str]:
    """The user's renames, and the target's. The user may have renamed that to give its unit."""
    given = {header: name for header, name in renames.items() if squash(header) == squash(target)}
    if IGNORE in given.values():
        raise InputError(f"{target!r} is the target, and cannot be ignored.")
    if not given:
        return {**renames, target: cols.MEASURED.name}
    return {**renames, **{header: _as_target(name) for header, name in given.items()}}


def _as_target(name: str) -> str:
    """The name to read the target as, in any unit that the user gives with theirs."""
    found = matches(name, (cols.MEASURED,))
    if not found:
        raise InputError(f"The target is a strength, such as 'measured (psi)', and not {name!r}.")
    is_bare = name.strip() == cols.MEASURED.name or not found[0].states_unit
    return cols.MEASURED.name if is_bare else f"measured ({found[0].unit.symbol})"
