"""What can be said of a site's calibration, and of its conventional results."""

from pulsecrete.core.notes import Note, Template, Voice

SPECIMENS_LEAD = Template(
    "specimens_lead",
    "basis",
    "the model alone would refuse this concrete, so its own specimens lead, and estimates are for "
    "such a specimen ({basis})",
)
NOT_LIKE_SPECIMENS = Template(
    "not_like_specimens",
    "",
    "not calibrated, as the specimens are of another weight, temperature or condition",
    advice="state that of this row, or calibrate it with specimens of its own",
)
NO_VELOCITIES = Template(
    "no_velocities", "", "a velocity for a strength needs specimens with velocities"
)
NOT_REACHED = Template(
    "strength_not_reached",
    "strength_mpa velocity lower_mpa",
    "the lower bound does not reach {strength_mpa:strength} within the specimens' range: at the "
    "fastest, {velocity:.0f} m/s, it is {lower_mpa:strength}",
    advice="test stronger specimens, or more of them",
)
LIGHTWEIGHT_SHAPES = Template(
    "lightweight_shapes",
    "",
    "the specimens differ in shape, and the factors between shapes are for normal-weight concrete",
    advice="give specimens of one shape, or the laboratory's own {@core_factor} for each",
)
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
VELOCITY_SET_ASIDE = Template(
    "velocity_set_aside",
    "",
    "the velocity is not used, as fewer than half as many cores have one as have a rebound number",
    advice="give it for the cores too",
)
NO_CORE_HAS = Template(
    "no_core_has_the_test",
    "test",
    "no core has a {test} reading, so the cores tell little of this place",
    advice="take one at the cores, or take a core here",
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
AGE_SERIES = Template(
    "age_series",
    "youngest oldest",
    "the specimens are from {youngest:.3g} to {oldest:.3g} days old, and a series that gains "
    "strength with age is no region",
    advice="assess each age by itself",
)
SEVERAL_WEIGHTS = Template(
    "several_weights",
    "",
    "the cores are of concretes of different weights",
    advice="give each concrete a region of its own",
)
CORES_SHARE_PLACES = Template(
    "cores_share_places",
    "cores places",
    "the {cores} cores are from {places:plural place}, and each place counts once, by the mean "
    "of its cores",
)
BARS_ACROSS = Template(
    "bars_across", "cores", "a bar lies across the core at {cores:list}, which counts as it is"
)
UNPAIRED_CORES = Template(
    "unpaired_cores",
    "count",
    "{count:plural core} with no reading, counted for the region but not used for calibration",
)
LABORATORY_FACTORS = Template(
    "laboratory_factors",
    "cores",
    "the laboratory's own factor is used for the core at {cores:list}",
)
NO_CORE_HAS_FACTOR = Template("no_core_has_factor", "", "no core has a factor to a 2:1 core")
FACTORS_ASSUMED = Template(
    "factors_assumed",
    "cores",
    "a core with no factor would lower the result, so it is taken at the least favourable that "
    "it could have: {cores:list}",
)
MOST_CORES_UNPAIRED = Template(
    "most_cores_unpaired",
    "strength_mpa",
    "it would give {strength_mpa:strength}, but most cores have no reading, and all the cores "
    "together give less",
)
NO_LINE = Template(
    "no_line", "", "no site line: it takes cores at three places, with two readings or more"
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
    "no SonReb: on these cores, strength would fall as the velocity or the rebound number rises",
)
