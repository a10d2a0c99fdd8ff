"""Read one DATA argument into samples."""

from dataclasses import replace

import msgspec
import numpy as np

from pulsecrete.core.api import (
    CUSTOM,
    NO_ABSORPTION,
    TAKEN_AS_NONE,
    WORKED_OUT,
    InputError,
    Note,
    Readings,
    ReboundNotUsed,
    Task,
    cols,
    needing_main_test,
    shape_of,
)
from pulsecrete.sheets.api import IGNORE, Block, Layout, ReadOptions, Table, unfold_strengths
from pulsecrete_train.data.cores import convert_cores
from pulsecrete_train.data.envelopes import physical_envelope
from pulsecrete_train.data.named import NamedSet, studies_by_citation
from pulsecrete_train.data.notes import COLUMNS_UNREAD, HEADERS_READ, Listener, RowsCautioned
from pulsecrete_train.data.own_columns import mix_names
from pulsecrete_train.data.repeats import without_q_values
from pulsecrete_train.data.samples import UNSTATED_BASIS, Samples
from pulsecrete_train.data.targets import LABELS, ORIGIN, open_with_target
from pulsecrete_train.data.unusable_rows import (
    MOST_LOST,
    readable_samples,
    refuse_unusable_strengths,
)

_NAMED_TARGET = msgspec.structs.replace(cols.MEASURED, entry="")


def read_file(
    source: str,
    task: Task,
    target: str | None,
    options: ReadOptions,
    basis: str | None,
    rule: str,
    tell: Listener,
) -> Samples:
    """A user's table. `basis` is the shape that the user states, which the table's own outranks."""
    # Beside a target of the user's own, a length or a diameter is an input like any other.
    extra = (_NAMED_TARGET, *LABELS) if target else (cols.MEASURED, *LABELS, *cols.SIZE_COLUMNS)
    sizes = () if target else cols.SIZE_COLUMNS
    table = open_with_target(source, (*task.columns, *sizes), target, options)
    layout = table.layout(needing_main_test(task), extra)
    block = table.whole(layout)
    _tell_how_read(block, layout, source, target, tell)
    if cols.SPECIMEN not in task.helpers and (names := mix_names(table.header, block.cells)):
        block.readings.texts[cols.SPECIMEN.name] = names
    tests, their_rows = unfold_strengths(block.readings, layout.read_as)
    block = block._replace(lines=[block.lines[row] for row in their_rows], readings=tests)
    refuse_unusable_strengths(block.readings)

    statements = [*block.readings.text(cols.BASIS.name), *layout.stated_shapes()]
    shape = _one_shape(statements, source) or shape_of(basis or "")
    if not target:
        shape = convert_cores(block, source, shape, rule, tell)
    samples = replace(_to_samples(block.readings, task), basis=shape or UNSTATED_BASIS)
    return readable_samples(samples, block, np.ones(len(samples), dtype=bool), source, tell)


def inputs_given(source: str, task: Task, options: ReadOptions) -> list[str]:
    """The task's required inputs, and each other one that leaves enough complete rows."""
    table = open_with_target(source, (*task.columns, *cols.SIZE_COLUMNS), None, options)
    layout = table.layout(task, (cols.MEASURED, *LABELS, *cols.SIZE_COLUMNS))
    readings, _ = unfold_strengths(table.whole(layout).readings, layout.read_as)
    tested = ~np.isnan(readings.column(cols.MEASURED.name))
    gaps = {column.name: np.isnan(readings.column(column.name))[tested] for column in task.inputs}
    taken = [column.name for column in task.inputs if column.empty == "required"]
    for name in sorted(gaps, key=lambda name: gaps[name].sum()):
        incomplete = np.any([gaps[each] for each in (*taken, name)], axis=0)
        if name not in taken and incomplete.sum() < MOST_LOST * tested.sum():
            taken.append(name)
    return taken


def _tell_how_read(
    block: Block, layout: Layout, source: str, target: str | None, tell: Listener
) -> None:
    if described := layout.describe():
        tell(HEADERS_READ(source, described))
    if not target and (unread := layout.unread_headers()):
        tell(COLUMNS_UNREAD(source, ", ".join(map(repr, unread))))
    alike: dict[tuple[str, str], list[tuple[int, Note]]] = {}
    for row, cautions in sorted(block.readings.cautions.items()):
        for note in cautions:
            found = (block.lines[row], note)
            if note.code in (WORKED_OUT.code, TAKEN_AS_NONE.code, NO_ABSORPTION.code):
                alike.setdefault((note.code, note.values["column"]), []).append(found)
            elif isinstance(note, ReboundNotUsed):
                alike.setdefault((note.code, ""), []).append(found)
    for rows in alike.values():
        tell(RowsCautioned(source, len(rows), *rows[0]))


def read_named(
    named: NamedSet,
    task: Task,
    target: str | None,
    options: ReadOptions,
    reserved: bool,
    tell: Listener,
) -> Samples:
    """A public set, whose strengths are on one basis already. `reserved` admits every study."""
    if task.name != CUSTOM:  # the user's reading options are for the user's files
        options = ReadOptions(constants=named.constants)
    table = open_with_target(named.name, task.columns, target, options)
    if named.headers and task.name != CUSTOM:
        table = _with_only(table, named.headers)
    block = table.whole(table.layout(needing_main_test(task), (_NAMED_TARGET, *LABELS)))
    refuse_unusable_strengths(block.readings)
    for name, (header, word) in named.flags.items():
        if task.has_input(name):
            cells = block.cells[table.header.index(header)]
            block.readings.numbers[name] = np.array([word in cell for cell in cells], dtype=float)

    known = studies_by_citation(named.name)
    citations = block.readings.text(cols.STUDY.name)
    held_back = {citation for citation, study in known.items() if study.fold is None}
    wanted = np.array([reserved or citation not in held_back for citation in citations])
    studies = [known[citation].name if citation in known else citation for citation in citations]
    samples = replace(
        _to_samples(block.readings, task),
        study=np.array(studies, dtype=object),
        basis=named.basis,
        credits=(named.credit,),
        fold_of_study={name: fold for name, fold in known.values() if fold is not None},
    )
    samples = without_q_values(samples, named.repeats_with_q)
    return readable_samples(samples, block, wanted, named.name, tell)


def _with_only(table: Table, headers: dict[str, str]) -> Table:
    """The table, with its target and these headers read, and every other ignored."""
    renames = dict.fromkeys(table.header, IGNORE) | headers | dict(table.options.renames)
    return table.with_options(table.options._replace(renames=renames))


def _to_samples(readings: Readings, task: Task) -> Samples:
    features = readings.features([column.name for column in task.inputs])
    return Samples(
        task=task,
        inputs=task.inputs,
        features=physical_envelope(task, task.inputs).fill_none(features),
        measured=readings.column(cols.MEASURED.name),
        study=np.array(readings.text(cols.STUDY.name), dtype=object),
        specimen=np.array(readings.text(cols.SPECIMEN.name), dtype=object),
        simulated=any("simulated" in cell.lower() for cell in readings.text(ORIGIN.name)),
    )


def _one_shape(statements: list[str], source: str) -> str | None:
    shapes = {shape_of(text) for text in set(statements)} - {None}
    if len(shapes) > 1:
        raise InputError(f"{source} mixes cube and cylinder strengths. Convert them to one basis.")
    return shapes.pop() if shapes else None
