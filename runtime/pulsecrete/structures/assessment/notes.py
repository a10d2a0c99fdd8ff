"""What can be said of a region's answer."""

from msgspec import Struct

from pulsecrete.core.notes import Note, Voice, plural
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.structures.codes.practice import Route


class NoCores(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "no cores, so the estimates are for screening only"


class CoresUnusable(Note, frozen=True):
    cause: Note | str

    def finding(self, voice: Voice) -> str:
        cause = self.cause if isinstance(self.cause, str) else voice.words(self.cause)
        return f"not calibrated: {cause}"


class AnswerIsElsewhere(Note, frozen=True):
    transmission: Transmission

    def finding(self, voice: Voice) -> str:
        return (
            f"the region's one characteristic strength goes with its {self.transmission.label} "
            "readings"
        )


class RouteApplies(Note, frozen=True):
    route: Route
    is_first_choice: bool

    def finding(self, voice: Voice) -> str:
        if self.is_first_choice:
            return f"the route through the {self.route} applies, as all its conditions hold"
        return f"the {self.route} route applies, as the first whose conditions hold"


class RoutePassedOver(Note, frozen=True):
    route: Route
    reason: Note

    def finding(self, voice: Voice) -> str:
        return f"the {self.route} route does not apply: {voice.words(self.reason)}"


class OfSheet(Note, frozen=True):
    sheet: str
    note: Note

    def finding(self, voice: Voice) -> str:
        return f"in {self.sheet}, {voice.words(self.note)}"


class RouteAsCheck(Note, frozen=True):
    route: Route
    strength_mpa: float

    def finding(self, voice: Voice) -> str:
        strength = voice.strength(self.strength_mpa)
        return f"as a check only, the {self.route} route gives {strength} for a 2:1 core"


class NoPercentile(Note, frozen=True):
    reason: Note

    def finding(self, voice: Voice) -> str:
        return f"no 5% point of the model: {voice.words(self.reason)}"


class NotSettled(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the region has a possible defect or a refused reading that is not excluded"


class ExcludedPlace(Struct, frozen=True):
    label: str
    velocities_m_s: tuple[float, ...]  # one for each way in which it gave one
    possible_defect: bool
    reason: str  # in the user's words

    def __str__(self) -> str:
        velocities = " and ".join(f"{velocity:.0f} m/s" for velocity in self.velocities_m_s)
        defect = ", a possible defect" if self.possible_defect else ""
        reason = " ".join(self.reason.split())
        return f"{self.label} ({velocities or 'no usable velocity'}{defect}; reason: {reason})"


class PlacesExcluded(Note, frozen=True):
    places: tuple[ExcludedPlace, ...]

    def finding(self, voice: Voice) -> str:
        listed = voice.listing([str(place) for place in self.places])
        return f"{plural(len(self.places), 'place')} excluded: {listed}"


class ShotsDisagree(Note, frozen=True):
    places: tuple[str, ...]
    share: float

    def finding(self, voice: Voice) -> str:
        return f"shots differ by over {self.share:.0%} at {voice.listing(self.places)}"

    def advice(self, voice: Voice) -> str:
        return "if they are of different places, give each its own name"


class CoreAtExcludedPlace(Note, frozen=True):
    places: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return f"a core still counts at an excluded place: {voice.listing(self.places)}"

    def advice(self, voice: Voice) -> str:
        return "take it out of the cores if it is not of this concrete"
