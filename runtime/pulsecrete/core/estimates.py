"""Estimates, and how a model file gives them without a site's cores."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from pulsecrete.core.arrays import Flags, Floats, Ints, Texts
from pulsecrete.core.modelfile.envelope import OUTSIDE_LIMITS
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.modelfile.notes import NO_STRENGTH, SIMULATED_MODEL, NeverVaried
from pulsecrete.core.notes import Note, RowNotes, Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.carbonation import carbonation_cautions

SCREENING, CALIBRATED, EXTRAPOLATED = "screening", "calibrated", "extrapolated"
STATUSES = np.array([SCREENING, EXTRAPOLATED, "refused"], dtype=object)  # by the graph's code
COLUMNS = ("strength_mpa", "lower_mpa", "upper_mpa", "status", "cores", "reason")


class Estimate(NamedTuple):
    """One row of `Estimates`."""

    strength_mpa: float
    lower_mpa: float
    upper_mpa: float
    status: str
    cores: int
    notes: Sequence[Note]

    def to_dict(self, voice: Voice) -> dict[str, Any]:
        return dict(zip(COLUMNS, (*self[:-1], voice.joined(self.notes)), strict=True))


class Estimates(Struct, eq=False, dict=True):
    """One entry per input row, in order. A refused row has NaN for its three numbers."""

    strength_mpa: Floats
    lower_mpa: Floats
    upper_mpa: Floats
    status: Texts
    cores: Ints
    notes: RowNotes = {}  # what `reason` puts in words
    basis: str = ""  # the specimen whose strengths these are, such as "cube"

    def __len__(self) -> int:
        return len(self.status)

    @property
    def scored(self) -> Flags:
        return ~np.isnan(self.strength_mpa)

    @cached_property
    def reason(self) -> Texts:
        return self.reasons(Voice())

    def reasons(self, voice: Voice) -> Texts:
        """Each row's notes, in words."""
        reasons = np.full(len(self), "", dtype=object)
        for row, notes in self.notes.items():
            reasons[row] = voice.joined(notes)
        return reasons

    def add_note(self, rows: Iterable[int], note: Note) -> None:
        for row in rows:
            self.notes.setdefault(row, []).append(note)

    def withdraw_note(self, rows: Iterable[int], code: str) -> None:
        for row in self.notes.keys() & rows:
            self.notes[row] = [note for note in self.notes[row] if note.code != code]

    def refuse(self, rows: Any) -> None:
        """Withhold the numbers of one row or several."""
        self.strength_mpa[rows] = self.lower_mpa[rows] = self.upper_mpa[rows] = np.nan
        self.status[rows] = STATUSES[OUTSIDE_LIMITS]
        self.cores[rows] = 0

    def put(self, rows: Ints, others: "Estimates") -> None:
        """Replace some rows by `others`, which has one for each."""
        for name in COLUMNS[:-1]:
            getattr(self, name)[rows] = getattr(others, name)
        for own, row in enumerate(rows.tolist()):
            self.notes.pop(row, None)
            if own in others.notes:
                self.notes[row] = others.notes[own]

    def at(self, row: int) -> Estimate:
        numbers = (self.strength_mpa[row], self.lower_mpa[row], self.upper_mpa[row])
        strength, lower, upper = map(float, numbers)
        notes = self.notes.get(row, ())
        return Estimate(strength, lower, upper, self.status[row], int(self.cores[row]), notes)

    def to_dict(self, voice: Voice | None = None) -> dict[str, Any]:
        """The columns by name, for instance for `pandas.DataFrame`."""
        numbers = {name: getattr(self, name) for name in COLUMNS if name != "reason"}
        return numbers | {"reason": self.reasons(voice) if voice else self.reason}


class Explanation(Struct, frozen=True, eq=False):
    """For each row, the baseline plus the contributions is the estimate. NaN if it is refused."""

    estimates: Estimates
    baseline_mpa: Floats
    contributions_mpa: dict[str, Floats]


def screen(
    file: ModelFile, readings: Readings, features: Floats, is_vouched: bool = False
) -> Estimates:
    """The uncalibrated estimates of the readings, whose inputs are `features`.

    `is_vouched` if a site's specimens are of the readings' concrete, which it then calibrates.
    """
    strength, lower, upper, level = file.run(features)
    notes: RowNotes = {}
    (flagged,) = level.nonzero()  # the rows outside the training range
    if len(flagged):
        reasons = (found or [NO_STRENGTH()] for found in file.envelope.notes(features[flagged]))
        notes.update(zip(flagged.tolist(), reasons, strict=True))
    cores, basis = np.zeros(readings.size, dtype=np.int64), file.metadata.data.basis
    estimates = Estimates(strength, lower, upper, STATUSES[level], cores, notes, basis)
    refusals = _ingredient_refusals(file, readings)
    # Only an age outside the range, or a column that is no input, tells of other concrete.
    may_be_other_concrete = notes or not readings.numbers.keys() <= file.input_set
    if may_be_other_concrete and not file.task.has_mix_amounts:  # batches vouch for nothing
        from pulsecrete.core.other_concrete import asking_for_specimens

        refusals |= asking_for_specimens(file, readings, features, notes, is_vouched)
    for row, faults in (refusals | readings.problems()).items():
        estimates.refuse(row)
        estimates.notes[row] = faults
    for row, cautions in readings.cautions.items():
        estimates.notes.setdefault(row, []).extend(cautions)
    for row, caution in carbonation_cautions(readings).items():
        if file.metadata.layout.takes_rebound:
            estimates.add_note([row], caution)
    if file.metadata.data.simulated:
        estimates.add_note(range(readings.size), SIMULATED_MODEL())
    return estimates


def _ingredient_refusals(file: ModelFile, readings: Readings) -> RowNotes:
    """The graph has no input for an ingredient that is newer than it, so it cannot refuse one."""
    refusals: RowNotes = {}
    for name in file.lacking_ingredients:
        amounts = readings.column(name)
        for row in np.flatnonzero(np.abs(amounts) > 0).tolist():
            refusals.setdefault(row, []).append(NeverVaried(name, float(amounts[row]), 0, "kg/m3"))
    return refusals
