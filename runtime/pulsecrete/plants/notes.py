"""What can be said of a plant's calibration, in a plant's words."""

from pulsecrete.calibration.notes import OutsideCalibration
from pulsecrete.core.columns import AGE
from pulsecrete.core.notes import Note, Voice, plural
from pulsecrete.core.tasks.batches import EARLY_AGE, EARLY_STRENGTH


class UnusableResult(Note, frozen=True):
    result: str
    reasons: tuple[Note, ...]

    def finding(self, voice: Voice) -> str:
        return f"the result of {self.result} cannot be used: {voice.joined(self.reasons)}"


class NoBasis(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return (
            "the table does not say whether its strengths are of cubes or of cylinders, "
            "and a cube reads about 20% above a cylinder"
        )

    def advice(self, voice: Voice) -> str:
        return "state the basis, cube or cylinder"


class SeveralBases(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "one of the calibrations is on cubes and another on cylinders"

    def advice(self, voice: Voice) -> str:
        return "use each by itself, so that a column holds one kind of strength"


class NowOnCubes(Note, frozen=True):
    path: str

    def finding(self, voice: Voice) -> str:
        return (
            f"{self.path} holds cube results, so its estimates are cube strengths, about 20% "
            "above the cylinder strengths that the release which wrote it gave"
        )


class NotTestedYet(Note, frozen=True):
    rows: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return f"left out, as there is no strength yet: {voice.listing(self.rows)}"


class AgesLeftOut(Note, frozen=True):
    results: int
    ages: tuple[float, ...]

    def finding(self, voice: Voice) -> str:
        ages = voice.listing([f"{age:g}" for age in self.ages])
        return f"left out {plural(self.results, 'result')} at {ages} days, which the model refuses"


class OfAnotherRegion(Note, frozen=True):
    calibrated: tuple[tuple[str, str], ...]  # as NotCovered's

    def finding(self, voice: Voice) -> str:
        regions = (f"region {name!r}" if name else "no named region" for name, _ in self.calibrated)
        return f"not calibrated, as the batches are of {' or '.join(regions)}"

    def advice(self, voice: Voice) -> str:
        return "calibrate this one with batches of its own"


class OutlyingResults(Note, frozen=True):
    results: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return (
            f"the result of {voice.listing(self.results)} is far from what the other batches "
            "suggest, and is kept"
        )

    def advice(self, voice: Voice) -> str:
        return "check the mix and the strength"


class RestsOnOutlyingBatch(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "one of the batches behind it is an outlier"

    def advice(self, voice: Voice) -> str:
        return "check that batch"


class UnlikeTheBatches(OutsideCalibration, frozen=True):
    def advice(self, voice: Voice) -> str:
        return "test a batch of this mix at this age"


class EarlyNeedsCalibration(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return f"{voice.name(EARLY_STRENGTH.name)} can be used only with the plant's calibration"

    def advice(self, voice: Voice) -> str:
        return "calibrate on one batch or more, and give that calibration"


class NotEarlier(Note, frozen=True):
    early_days: float
    days: float

    def finding(self, voice: Voice) -> str:
        return (
            f"the early result is at {self.early_days:g} days, and {voice.reading(AGE, self.days)}"
        )

    def advice(self, voice: Voice) -> str:
        return f"ask for a later age, or correct {voice.name(EARLY_AGE.name)}"


class EarlyAgeRefused(Note, frozen=True):
    early_days: float

    def finding(self, voice: Voice) -> str:
        return f"{voice.reading(EARLY_AGE.name, self.early_days)}, an age that the model refuses"


class SurprisingEarlyResult(Note, frozen=True):
    measured_mpa: float
    expected_mpa: float

    def finding(self, voice: Voice) -> str:
        return (
            f"the early result of {voice.strength(self.measured_mpa)} is far from the "
            f"{voice.strength(round(self.expected_mpa, 1))} that the plant's batches suggest"
        )

    def advice(self, voice: Voice) -> str:
        return "check the result, its age and the batch"
