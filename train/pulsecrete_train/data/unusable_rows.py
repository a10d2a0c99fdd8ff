"""The rows that training leaves out, and when they are too many."""

import numpy as np

from pulsecrete.core.api import Flags, InputError, Readings, cols, scope_refusals
from pulsecrete.sheets.api import Block, summary_rows
from pulsecrete_train.data.envelopes import physical_envelope
from pulsecrete_train.data.notes import (
    Listener,
    NoUsableRow,
    RowsLeftOut,
    TooMuchLost,
    UnusableStrength,
)
from pulsecrete_train.data.samples import Samples

MOST_LOST = 0.2  # of the rows that have a strength


def refuse_unusable_strengths(readings: Readings) -> None:
    measured = readings.column(cols.MEASURED.name)
    already_refused = readings.problems()
    for row in np.flatnonzero(~cols.MEASURED.allows(measured)).tolist():
        if row not in already_refused:
            readings.faults[row].append(UnusableStrength(float(measured[row])))


def readable_samples(
    samples: Samples, block: Block, wanted: Flags, source: str, tell: Listener
) -> Samples:
    """The wanted rows that can be read. Implausible ones stay, for evaluations to count them."""
    unreadable = scope_refusals(block.readings, samples.task.scope) | block.readings.problems()
    implausible = physical_envelope(samples.task, samples.inputs).notes(samples.features)
    bad = {}  # by row: its line, and what is wrong with it
    for row in np.flatnonzero(wanted).tolist():
        if why := unreadable.get(row) or implausible[row]:
            bad[row] = (block.lines[row], tuple(why))
    bad_lines = tuple(bad.values())
    if len(bad_lines) == wanted.sum():
        raise InputError(NoUsableRow(source, bad_lines))
    untested = _untested(block.readings) & wanted
    lost = tuple(line for row, line in bad.items() if not untested[row])
    tested = int(wanted.sum() - untested.sum())
    if len(lost) > MOST_LOST * tested:
        raise InputError(TooMuchLost(source, lost, tested))
    if bad_lines:
        tell(RowsLeftOut(source, bad_lines, int(wanted.sum())))
    kept = wanted.copy()
    kept[list(unreadable)] = False
    return samples.take(kept)


def _untested(readings: Readings) -> Flags:
    """Rows that are expected to be dropped: summary rows, and those with no strength."""
    untested = np.isnan(readings.column(cols.MEASURED.name))
    untested[list(readings.unreadable.get(cols.MEASURED.name, ()))] = False
    untested[summary_rows(readings)] = True
    return untested
