"""The crushed specimens that a calibration rests on, and the user's choices about them."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from pulsecrete.calibration.arithmetic import slower_than_limit
from pulsecrete.calibration.notes import FAR_ABOVE_ESTIMATES, MAY_BE_LOADS
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE
from pulsecrete.core.errors import InputError
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note
from pulsecrete.core.other_concrete import LIGHTWEIGHT, WEIGHT, has_unseen_age
from pulsecrete.core.places import Place
from pulsecrete.core.readings import Readings
from pulsecrete.core.specimens import (
    DEFAULT_RULE,
    Conversion,
    Converted,
    ExcludedCore,
    Specimen,
    convert,
    rule_named,
)
from pulsecrete.core.tasks.condition import SOUND, conditions
from pulsecrete.core.tasks.pulse import VELOCITY

_FAR_BETTER = 2  # how many times nearer to the estimates, in logarithms
Amount = Annotated[float, msgspec.Meta(gt=0, lt=1000)]
# No study in the public tables has a median past 2.1. The load on a 75 mm core gives 4.4.
MOST_OVER_ESTIMATE = 3.0
MOST_OVER_UPPER_BOUND = 2.0  # of slow concrete the model knows little, and its bounds say so
# Lightweight or damaged concrete is slower than sound concrete of its strength.
_SLOWEST_SHARE, _FAST_M_S = 0.75, 5000


class Result(Struct, frozen=True):
    """A measured strength, with the model's inputs for it. An input that is absent is unknown."""

    location: str
    inputs: dict[str, float]
    measured_mpa: Amount
    length_mm: Amount | None = None
    diameter_mm: Amount | None = None
    element: str = ""

    @property
    def place(self) -> Place:
        """Its place within its region."""
        return Place("", self.element, self.location)

    @property
    def label(self) -> str:
        return self.place.label

    @property
    def reading(self) -> dict[str, float]:
        """All that the model is given."""
        return self.inputs

    @property
    def specimen(self) -> Specimen:
        return Specimen(self.place.label, self.measured_mpa, self.length_mm, self.diameter_mm)


Row = TypeVar("Row", bound=Result)


class Results(Struct, Generic[Row], frozen=True):
    """One region's results, which is all that a newer model needs."""

    region: str
    basis: str | None  # for specimens with no length and diameter
    rule: str = DEFAULT_RULE
    rows: tuple[Row, ...] = ()
    excluded: tuple[ExcludedCore, ...] = ()

    @property
    def exclusion_notes(self) -> list[Note]:
        return [result.note for result in self.excluded]

    @property
    def conversion(self) -> Conversion:
        return rule_named(self.rule)

    def converted(self, rows: Sequence[Result], shape: str | None) -> Converted:
        return convert([row.specimen for row in rows], self.basis, self.conversion, shape)


def refuse_likely_loads(file: ModelFile, results: Sequence[Result], bare_header: str) -> None:
    """Stop results under a header with no unit, if as loads in kN they fit the model far better.

    The load on a 50 mm core is only twice its strength, which real concrete may reach too.
    """
    sized = [result for result in results if result.diameter_mm]
    if not bare_header or not sized:
        return
    measured = np.array([result.measured_mpa for result in sized])
    areas = np.pi / 4 * np.array([result.diameter_mm for result in sized]) ** 2
    estimates = _estimated(file, sized).strength_mpa
    known = ~np.isnan(estimates)
    if known.any():
        ratios = np.array([measured, 1000 * measured / areas])[:, known] / estimates[known]
        as_strengths, as_loads = np.median(np.log(ratios), axis=1)
        if as_strengths > _FAR_BETTER * abs(as_loads):
            raise InputError(MAY_BE_LOADS(bare_header, float(np.exp(as_strengths))))


def _estimated(file: ModelFile, results: Sequence[Result]) -> Any:
    readings = Readings.from_rows([result.reading for result in results])
    is_slow = conditions(readings, file.envelope.names) != SOUND
    if file.task.scope.yields_to_specimens:
        is_slow |= readings.column(WEIGHT.name) == LIGHTWEIGHT
    if is_slow.any() and VELOCITY.name in readings.numbers:
        velocity = readings.numbers[VELOCITY.name]
        as_sound = np.maximum(velocity, np.minimum(velocity / _SLOWEST_SHARE, _FAST_M_S))
        readings.numbers[VELOCITY.name] = np.where(is_slow, as_sound, velocity)
    return file.run(at_trained_ages(file, readings.features(file.envelope.names)))


def at_trained_ages(file: ModelFile, features: Floats) -> Floats:
    """Specimens' inputs. If the model would refuse an age, each is the nearest in training."""
    if not has_unseen_age(file, features).any():
        return features
    column, moved = file.envelope.names.index(AGE), features.copy()
    days, entry = features[:, column], file.envelope.inputs[column]
    is_possible = has_unseen_age(file, features) | (np.clip(days, *entry.limits) == days)
    moved[:, column] = np.where(is_possible, np.clip(days, *entry.range), days)
    return np.where(*slower_than_limit(file.metadata, features), moved)


def refuse_implausible(file: ModelFile, results: Sequence[Result]) -> None:
    """Stop results whose median is far too high for a strength, as loads in kN are.

    A single outlier is flagged and kept, and weak results are never stopped.
    """
    found = _estimated(file, results)
    known = ~np.isnan(found.strength_mpa)
    if not known.any():
        return
    measured = np.array([result.measured_mpa for result in results])[known]
    estimates, upper = found.strength_mpa[known], found.upper_mpa[known]
    highest = np.maximum(MOST_OVER_ESTIMATE * estimates, MOST_OVER_UPPER_BOUND * upper)
    if np.median(measured / highest) > 1:
        ratio = np.median(measured / estimates)
        raise InputError(FAR_ABOVE_ESTIMATES(float(np.median(measured)), float(ratio)))
