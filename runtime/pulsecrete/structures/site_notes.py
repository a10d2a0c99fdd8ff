"""What can be said of a site's calibration, and of the estimates that it gives."""

from pulsecrete.core.notes import Note, Template, Voice

LIGHTWEIGHT_FACTOR = Template(
    "lightweight_factor",
    "",
    "the cores were converted by a factor for normal-weight concrete, and this is light",
)
CORE_REFUSED = Template(
    "core_refused", "core reasons", "the core at {core} is refused: {reasons:joined}"
)


class NotCovered(Note, frozen=True):
    code = "not_covered"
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


REBOUND_SET_ASIDE = Template(
    "rebound_set_aside",
    "",
    "the rebound number is not used, as fewer than two thirds of the cores have one",
    advice="give it for the cores too",
)
OUTLYING_CORES = Template(
    "outlying_cores",
    "places",
    "the core at {places:list} is an outlier to the model, and is kept",
    advice="check it",
)
RESTS_ON_OUTLIER = Template(
    "rests_on_outlier", "", "one of the cores behind it is an outlier", advice="check that core"
)
DAMAGED_CORES_SET_ASIDE = Template(
    "damaged_cores_set_aside",
    "places strength",
    "the damaged concrete at {places:list} does not calibrate the model, and its cores count for "
    "the {strength}",
)
