"""Read one DATA argument into samples."""

from dataclasses import replace

import msgspec
import numpy as np

from pulsecrete.arrays import Flags
from pulsecrete.errors import InputError
from pulsecrete.standards.conversion import SIZE_COLUMNS, shape_of
from pulsecrete.tables.binding import IGNORE, recognise
from pulsecrete.tables.numbers import is_empty, is_number
from pulsecrete.tables.reader import Block, ReadOptions, Table, open_table
from pulsecrete.tasks import CUSTOM, Task, custom_task
from pulsecrete.tasks.columns import BASIS, MEASURED, SPECIMEN, STUDY, Column, label
from pulsecrete.tasks.readings import Readings
from pulsecrete.tasks.units import squash
from pulsecrete_train.data.cores import convert_cores
from pulsecrete_train.data.envelopes import physical_envelope
from pulsecrete_train.data.named import NAMED_SETS, NamedSet, studies_by_citation
from pulsecrete_train.data.notes import (
    HeadersRead,
    Listener,
    NoUsableRow,
    RowsLeftOut,
    UnusableStrength,
)
from pulsecrete_train.data.samples import UNSTATED_BASIS, Samples

ORIGIN = label("origin")  # "simulated" marks rows that no one measured
_LABELS = (STUDY, BASIS, ORIGIN)
_NAMED_TARGET = msgspec.structs.replace(MEASURED, aliases="")
# A few slips of the keyboard do not make a column text; their rows are left out.
_NUMERIC_SHARE = 0.9


def find_task(source: str, target: str, options: ReadOptions) -> Task:
    """The task whose inputs are a table's numeric columns, other than the target."""
    table = _open(source, (), target, options)
    set_aside = {squash(header) for header in table.options.renames}
    names = []
    for header, column in zip(table.header, table.cells(), strict=True):
        if not header.strip() or squash(header) in set_aside or recognise(header, _LABELS):
            continue
        filled = [cell for cell in column if not is_empty(cell)]
        if sum(map(is_number, filled)) > _NUMERIC_SHARE * len(filled):
            names.append(header.strip())
    if not names:
        raise InputError(f"{source} has no numeric column other than {target!r}.")
    return custom_task(names)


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
    extra = (_NAMED_TARGET, *_LABELS) if target else (MEASURED, *_LABELS, *SIZE_COLUMNS)
    table = _open(source, task.columns, target, options)
    layout = table.layout(task, extra)
    block = table.whole(layout)
    if described := layout.describe():
        tell(HeadersRead(source, described))
    _refuse_unusable_strengths(block.readings)

    statements = [*block.readings.text(BASIS.name), layout.bindings[MEASURED.name].header]
    shape = _one_shape(statements, source) or shape_of(basis or "")
    if not target:
        shape = convert_cores(block, source, shape, rule, tell)
    samples = replace(_to_samples(block.readings, task), basis=shape or UNSTATED_BASIS)
    return _readable(samples, block, np.ones(len(samples), dtype=bool), source, tell)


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
        options = ReadOptions(named.renames, named.constants)
    table = _open(named.name, task.columns, target, options)
    block = table.whole(table.layout(task, (_NAMED_TARGET, *_LABELS)))
    _refuse_unusable_strengths(block.readings)
    for name, (header, word) in named.flags.items():
        if task.has_input(name):
            cells = block.cells[table.header.index(header)]
            block.readings.numbers[name] = np.array([word in cell for cell in cells], dtype=float)

    known = studies_by_citation(named.name)
    citations = block.readings.text(STUDY.name)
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
    return _readable(samples, block, wanted, named.name, tell)


def _open(
    source: str, columns: tuple[Column, ...], target: str | None, options: ReadOptions
) -> Table:
    """The table, with its target read as the measured strength."""
    named = NAMED_SETS.get(source)
    if named and target in (None, MEASURED.name):
        target = named.target
    if target:
        if options.renames.get(target) == IGNORE:
            raise InputError(f"{target!r} is the target, and cannot be ignored.")
        options = options._replace(renames={**options.renames, target: MEASURED.name})
    return open_table(named.locate() if named else source, (*columns, MEASURED, *_LABELS), options)


def _refuse_unusable_strengths(readings: Readings) -> None:
    measured = readings.column(MEASURED.name)
    already_refused = readings.problems()
    for row in np.flatnonzero(~MEASURED.allows(measured)).tolist():
        if row not in already_refused:
            readings.faults[row].append(UnusableStrength(float(measured[row])))


def _to_samples(readings: Readings, task: Task) -> Samples:
    features = readings.features([column.name for column in task.inputs])
    return Samples(
        task=task,
        inputs=task.inputs,
        features=physical_envelope(task, task.inputs).fill_none(features),
        measured=readings.column(MEASURED.name),
        study=np.array(readings.text(STUDY.name), dtype=object),
        specimen=np.array(readings.text(SPECIMEN.name), dtype=object),
        simulated=any("simulated" in cell.lower() for cell in readings.text(ORIGIN.name)),
    )


def _one_shape(statements: list[str], source: str) -> str | None:
    shapes = {shape_of(text) for text in set(statements)} - {None}
    if len(shapes) > 1:
        raise InputError(f"{source} mixes cube and cylinder strengths. Convert them to one basis.")
    return shapes.pop() if shapes else None


def _readable(
    samples: Samples, block: Block, wanted: Flags, source: str, tell: Listener
) -> Samples:
    """The wanted rows that can be read. Implausible ones stay, for evaluations to count them."""
    unreadable = block.readings.problems()
    implausible = physical_envelope(samples.task, samples.inputs).notes(samples.features)
    bad_lines = []
    for row in np.flatnonzero(wanted).tolist():
        if why := unreadable.get(row) or implausible[row]:
            bad_lines.append((block.lines[row], tuple(why)))
    if len(bad_lines) == wanted.sum():
        raise InputError(NoUsableRow(source, tuple(bad_lines)))
    if bad_lines:
        tell(RowsLeftOut(source, tuple(bad_lines), int(wanted.sum())))
    kept = wanted.copy()
    kept[list(unreadable)] = False
    return samples.take(kept)
