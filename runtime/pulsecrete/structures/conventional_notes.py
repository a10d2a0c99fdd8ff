"""Why a conventional result is withheld, and what is said beside one."""

from pulsecrete.core.notes import Note, Template, Voice


class Withheld(Note, frozen=True):
    """No characteristic strength: by one route, or for None by any."""

    code = "withheld"

    reason: Note
    route: str | None = None
    strength: str = "characteristic strength"  # in the code's own term

    def finding(self, voice: Voice) -> str:
        route = f" from the {self.route}" if self.route else ""
        return f"no {self.strength}{route}: {voice.words(self.reason)}"


SCATTER_TOO_WIDE = Template(
    "scatter_too_wide",
    "",
    "the results scatter so widely that the method gives none above zero. The region is likely "
    "to hold more than one concrete",
)
CORES_SHARE_PLACES = Template(
    "cores_share_places",
    "cores places",
    "the {cores} cores are from {places:plural place}, and each place counts once, by the mean "
    "of its cores",
)
NO_LINE = Template(
    "no_line", "", "no site line: it takes cores at three places, with two velocities or more"
)
NO_SURVEY = Template(
    "no_survey", "strength", "with no survey, the {strength}s cover the cores' places only"
)
NO_SON_REB = Template(
    "no_son_reb",
    "needed",
    "no SonReb: it takes {needed} cores whose velocity and rebound vary apart",
)
SON_REB_FALLS = Template(
    "son_reb_falls",
    "",
    "SonReb has a negative exponent, which is not how concrete behaves: it is unfit for use",
)
