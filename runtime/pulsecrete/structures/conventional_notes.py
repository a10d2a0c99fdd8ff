"""Why a conventional result is withheld, and what is said beside one."""

from pulsecrete.core.notes import Note, Voice, plural
from pulsecrete.structures.codes.practice import Route


class Withheld(Note, frozen=True):
    """No characteristic strength: by one route, or for None by any."""

    reason: Note
    route: Route | None = None

    def finding(self, voice: Voice) -> str:
        route = f" from the {self.route}" if self.route else ""
        return f"no characteristic strength{route}: {voice.words(self.reason)}"


class ScatterTooWide(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return (
            "the results scatter so widely that the method gives none above zero. "
            "The region is likely to hold more than one concrete"
        )


class CoresSharePlaces(Note, frozen=True):
    cores: int
    places: int

    def finding(self, voice: Voice) -> str:
        return (
            f"the {self.cores} cores are from {plural(self.places, 'place')}, "
            "and each place counts once, by the mean of its cores"
        )


class NoLine(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "no site line: it takes cores at three places, with two velocities or more"


class NoSurvey(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "with no survey, the characteristic strengths cover the cores' places only"


class NoSonReb(Note, frozen=True):
    needed: int

    def finding(self, voice: Voice) -> str:
        return f"no SonReb: it takes {self.needed} cores whose velocity and rebound vary apart"


class SonRebFalls(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return (
            "SonReb has a negative exponent, which is not how concrete behaves: it is unfit for use"
        )
