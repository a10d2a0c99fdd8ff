"""From a plant's sheet to its results, and which of them are of one batch."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE, MEASURED, age
from pulsecrete.core.errors import InputError
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note
from pulsecrete.core.places import name_key
from pulsecrete.core.specimens import CORE_DIAMETER, CORE_LENGTH
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.batches import BATCH, EARLY_AGE, EARLY_STRENGTH, USUAL_EARLY_DAYS
from pulsecrete.plants import notes as plant_notes
from pulsecrete.sheets.rows import Sheet
from pulsecrete.structures.survey.core_sheets import Located, take_cores
from pulsecrete.structures.survey.cores import Core
from pulsecrete.structures.survey.notes import UNUSABLE_CORE


def take_results(task: Task, sheet: Sheet, basis: str | None) -> list[Located]:
    """A row that awaits its test is left out, and the sheet's notes say so."""
    awaits_test = np.isnan(sheet.readings.column(MEASURED.name))
    awaits_test[list(sheet.readings.unreadable.get(MEASURED.name, ()))] = False
    if len(awaits_test) and awaits_test.all():
        raise InputError("No batch has a measured strength.")
    if awaits_test.any():
        names, tested = np.array(sheet.row_names), np.flatnonzero(~awaits_test)
        sheet.notes.append(plant_notes.NOT_TESTED_YET(tuple(names[awaits_test].tolist())))
        sheet = Sheet(sheet.readings.take(tested), sheet.rows[tested], names[tested].tolist(), [])
    if basis is None and not sheet.readings.numbers.keys() & {CORE_LENGTH.name, CORE_DIAMETER.name}:
        raise InputError(plant_notes.NO_BASIS())
    sheet.readings.refuse_outside_limits(EARLY_STRENGTH)
    try:
        results = take_cores(task, sheet)
    except InputError as error:
        if UNUSABLE_CORE.matches(error.cause):
            reworded = plant_notes.UNUSABLE_RESULT(error.cause.core, error.cause.faults)
            raise InputError(reworded) from None
        raise
    batches = sheet.readings.text(BATCH.name)
    return _with_early_results(
        result._replace(core=replace(result.core, batch=batch))
        for result, batch in zip(results, batches, strict=True)
    )


def _with_early_results(results: Iterable[Located]) -> list[Located]:
    """A row's early strength is one more result, however many of its batch's rows repeat it."""
    found, taken = [], set()
    for result in results:
        inputs = dict(result.core.inputs)
        strength = inputs.pop(EARLY_STRENGTH.name, None)
        days = inputs.pop(EARLY_AGE.name, USUAL_EARLY_DAYS)
        early = inputs | {AGE: days}
        key = (name_key(result.core.batch) or result.core.location, strength, *early.items())
        if strength is not None and key not in taken and early != inputs:
            taken.add(key)
            core = replace(result.core, inputs=early, measured_mpa=strength, number=None)
            found.append(result._replace(core=core))
        found.append(result._replace(core=replace(result.core, inputs=inputs)))
    return found


def at_known_ages(file: ModelFile, results: Sequence[Core]) -> list[Core]:
    """Less any result at a real age that the model refuses, such as a year.

    If that leaves none they all stay, so that their refusal says why.
    """
    ages = np.array([result.inputs.get(AGE, np.nan) for result in results])
    low, high = next(entry.limits for entry in file.envelope.inputs if entry.name == AGE)
    is_beyond = age("required").allows(ages) & ((ages < low) | (ages > high))
    return list(compress(results, ~is_beyond)) or list(results)


def ages_left_out(given: Sequence[Core], used: Sequence[Core]) -> list[Note]:
    ages = {result.inputs[AGE] for result in given} - {result.inputs[AGE] for result in used}
    return [plant_notes.AgesLeftOut(len(given) - len(used), tuple(sorted(ages)))] if ages else []


def group_batches(results: Sequence[Core], mixes: Floats) -> Groups:
    """Results of one mix are one batch, unless a name or a sheet's line tells batches apart.

    A line does so where it holds several results, as in a sheet with a column for each age.
    """
    in_line = Counter(result.location for result in results)
    numbers: dict[tuple[object, ...], int] = {}
    of_row = []
    for result, mix in zip(results, mixes.tolist(), strict=True):
        line = result.location if in_line[result.location] > 1 else ""
        of_row.append(numbers.setdefault((name_key(result.batch) or line, *mix), len(numbers)))
    return Groups(np.array(of_row), len(numbers))


def result_label(result: Core) -> str:
    """Such as "batch B12 (line 7) at 28 days"."""
    place = result.place.label
    name = f"batch {result.batch} ({place})" if result.batch else place
    return f"{name} at {result.inputs[AGE]:g} days" if AGE in result.inputs else name
