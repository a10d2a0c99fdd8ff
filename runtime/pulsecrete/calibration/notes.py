"""What can be said of a calibration, and of the estimates that it gives."""

from pulsecrete.core.columns import Interval
from pulsecrete.core.notes import Note, Voice

UNCALIBRATED = "uncalibrated strength"


class LightweightFactor(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the cores were converted by a factor for normal-weight concrete, and this is light"


class CoreRefused(Note, frozen=True):
    core: str
    reasons: tuple[Note, ...]

    def finding(self, voice: Voice) -> str:
        return f"the core at {self.core} is refused: {voice.joined(self.reasons)}"


class AnotherModel(Note, frozen=True):
    path: str

    def finding(self, voice: Voice) -> str:
        return f"{self.path} was made with another model"

    def advice(self, voice: Voice) -> str:
        return "refit it to this one"


class Refitted(Note, frozen=True):
    path: str
    model: str

    def finding(self, voice: Voice) -> str:
        return (
            f"{self.path} was made with an earlier release of {self.model}, so it is "
            "refitted to this one, and its estimates may differ"
        )


class NotCovered(Note, frozen=True):
    calibrated: tuple[tuple[str, str], ...]  # each site's region and transmission

    def finding(self, voice: Voice) -> str:
        sites = " or ".join(
            f"{f'region {region!r}' if region else 'no named region'}, {transmission}"
            for region, transmission in self.calibrated
        )
        return (
            f"not calibrated, as the cores are of another region or kind of transmission ({sites})"
        )

    def advice(self, voice: Voice) -> str:
        return "calibrate this one with cores of its own"


class InputsSetAside(Note, frozen=True):
    columns: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return f"inputs that no core has ({voice.names(self.columns)}) are not used"

    def advice(self, voice: Voice) -> str:
        return "give them for the cores too"


class ReboundSetAside(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the rebound number is not used, as fewer than two thirds of the cores have one"

    def advice(self, voice: Voice) -> str:
        return "give it for the cores too"


class OutlyingCores(Note, frozen=True):
    places: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return f"the core at {voice.listing(self.places)} is an outlier to the model, and is kept"

    def advice(self, voice: Voice) -> str:
        return "check it"


class RestsOnOutlier(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "one of the cores behind it is an outlier"

    def advice(self, voice: Voice) -> str:
        return "check that core"


class OutsideCalibration(Note, frozen=True):
    column: str
    value: float
    range: Interval
    unit: str
    specimen: str | None = None  # of a strength, which the estimate beside it may not be shown for

    def finding(self, voice: Voice) -> str:
        if self.column == UNCALIBRATED:
            low, high = map(voice.strength, self.range)
            found, limits = f"{self.column} is {voice.strength(self.value)}", f"{low} to {high}"
            found += f" ({self.specimen})" if self.specimen else ""
        else:
            found = voice.reading(self.column, float(f"{self.value:.4g}"))
            limits = voice.span(self.range, self.unit)
        return f"{found}, outside the calibration's range of {limits}"

    def advice(self, voice: Voice) -> str:
        return "take a core here"


class NoStrengthFromCoresInputs(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the model gives no strength from the cores' inputs alone"


class FarAboveEstimates(Note, frozen=True):
    median_mpa: float
    ratio: float

    def finding(self, voice: Voice) -> str:
        return (
            f"the measured strengths are about {voice.strength(self.median_mpa)}, which is "
            f"{self.ratio:.1f} times what the model expects, and real concrete reaches about twice"
        )

    def advice(self, voice: Voice) -> str:
        return "check that they are no loads in kN, and state their unit in the header"


class DamagedCoresSetAside(Note, frozen=True):
    places: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return (
            f"the damaged concrete at {voice.listing(self.places)} does not calibrate the model, "
            "and its cores count for the characteristic strength"
        )
