"""Read one DATA argument into samples."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from pulsecrete.commands.voice import VOICE
from pulsecrete.errors import InputError
from pulsecrete.standards.conversion import shape_of
from pulsecrete.tables.binding import IGNORE, recognise
from pulsecrete.tables.numbers import is_empty, is_number
from pulsecrete.tables.reader import Block, ReadOptions, Table, open_table
from pulsecrete.tasks import CUSTOM, Task, custom_task
from pulsecrete.tasks.columns import BASIS, MEASURED, STUDY, Column, label
from pulsecrete.tasks.units import squash
from pulsecrete_train.data.envelopes import physical_envelope
from pulsecrete_train.data.named import NAMED_SETS, studies_by_citation
from pulsecrete_train.data.samples import UNSTATED_BASIS, Samples

Say = Callable[[str], None]

ORIGIN = label("origin")  # "simulated" marks rows that no one measured
_LABELS = (STUDY, BASIS, ORIGIN)
_NAMED_TARGET = msgspec.structs.replace(MEASURED, aliases="")
_LEFT_OUT_SHOWN = 3


def find_task(source: str, target: str, options: ReadOptions) -> Task:
    """The task whose inputs are a table's numeric columns, other than the target."""
    table = _open(source, None, target, options)
    cells = table.cells()
    aside = set(map(squash, table.options.renames))
    names = []
    for header, column in zip(table.header, cells, strict=True):
        filled = [cell for cell in column if not is_empty(cell)]
        # A few slips of the keyboard do not make a column text; their rows are left out.
        numeric = sum(map(is_number, filled)) > 0.9 * len(filled)
        if (
            numeric
            and header.strip()
            and squash(header) not in aside
            and not recognise(header, _LABELS)
        ):
            names.append(header.strip())
    if not names:
        raise InputError(f"{source} has no numeric column other than {target!r}.")
    return custom_task(names)


def read_samples(
    source: str, task: Task, target: str | None, options: ReadOptions, reserved: bool, say: Say
) -> Samples:
    """A named set or a file. Unreadable rows are left out, and `say` is told of them."""
    table = _open(source, task, target, options)
    named = NAMED_SETS.get(source)
    layout = table.layout(task, (_NAMED_TARGET if target or named else MEASURED, *_LABELS))
    block = table.whole(layout)
    if not named and (notes := layout.describe()):
        say(f"{source}: read {notes}.")
    if source == "upv" and task.name == "upv":
        kinds = block.cells[table.header.index("Specimen_Type")]
        block.readings.numbers["in_situ"] = np.array([float("In-situ" in kind) for kind in kinds])
    samples = _to_samples(block, task)
    wanted = np.ones(len(samples), dtype=bool)
    if named:
        known = studies_by_citation(source)
        studies = [known.get(citation) for citation in samples.study]
        wanted = np.array([reserved or not study or study.fold is not None for study in studies])
        names = [s.name if s else c for s, c in zip(studies, samples.study, strict=True)]
        samples = replace(
            samples,
            study=np.array(names, dtype=object),
            basis=named.basis,
            credits=(named.credit,),
            fold_of_study={s.name: s.fold for s in known.values() if s.fold is not None},
        )
    else:
        stated = [*block.readings.texts.get("basis", ()), layout.bindings[MEASURED.name].header]
        samples = replace(samples, basis=_one_basis(stated, source))
    return samples.take(wanted & _usable(samples, block, wanted, source, say))


def _open(source: str, task: Task | None, target: str | None, options: ReadOptions) -> Table:
    path: str | Path = source
    if named := NAMED_SETS.get(source):
        path = named.locate()
        target = named.target if target in (None, MEASURED.name) else target
        if task and task.name != CUSTOM:  # the user's reading options are for the user's files
            options = ReadOptions(named.renames, named.constants)
    if target:
        if options.renames.get(target) == IGNORE:
            raise InputError(f"{target!r} is the target, and cannot be ignored.")
        options = options._replace(renames={**options.renames, target: MEASURED.name})
    columns: tuple[Column, ...] = (*(task.columns if task else ()), MEASURED, *_LABELS)
    return open_table(path, columns, options)


def _to_samples(block: Block, task: Task) -> Samples:
    readings = block.readings
    blank = [""] * readings.size
    features = readings.features([column.name for column in task.inputs])
    return Samples(
        task,
        task.inputs,
        physical_envelope(task, task.inputs).fill_none(features),
        readings.column(MEASURED.name),
        np.array(readings.texts.get(STUDY.name, blank), dtype=object),
        np.array(readings.texts.get("specimen", blank), dtype=object),
        simulated=any("simulated" in cell.lower() for cell in readings.texts.get(ORIGIN.name, ())),
    )


def _one_basis(stated: list[str], source: str) -> str:
    shapes = {shape for text in set(stated) if (shape := shape_of(text))}
    if len(shapes) > 1:
        raise InputError(f"{source} mixes cube and cylinder strengths. Convert them to one basis.")
    return shapes.pop() if shapes else UNSTATED_BASIS


def _usable(
    samples: Samples, block: Block, wanted: np.ndarray, source: str, say: Say
) -> np.ndarray:
    """The rows that can be read. Implausible ones stay, for evaluations to count as refused."""
    problems = {row: VOICE.joined(why) for row, why in block.readings.problems().items()}
    low, high = MEASURED.limits
    for row in np.flatnonzero(~((samples.measured >= low) & (samples.measured <= high))).tolist():
        value = samples.measured[row]
        why = "is empty" if np.isnan(value) else f"is {value:g}, outside {low:g} to {high:g} MPa"
        problems.setdefault(row, f"the measured strength {why}")
    usable = np.ones(len(samples), dtype=bool)
    usable[list(problems)] = False

    notes = physical_envelope(samples.task, samples.inputs).notes(samples.features)
    problems = {row: VOICE.joined(why) for row, why in enumerate(notes) if why} | problems
    rows = [row for row in sorted(problems) if wanted[row]]
    shown = "".join(f"\n  line {block.lines[r]}: {problems[r]}" for r in rows[:_LEFT_OUT_SHOWN])
    if len(rows) == wanted.sum():
        raise InputError(f"No row of {source} can be trained on.{shown}")
    if rows:
        say(f"{source}: {len(rows)} of {wanted.sum()} rows are left out of training.{shown}")
    return usable
