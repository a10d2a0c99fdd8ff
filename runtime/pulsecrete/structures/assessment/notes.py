"""What can be said of a region's answer."""

from msgspec import Struct

from pulsecrete.core.notes import Note, Template, Voice, plural

NO_CORES = Template("no_cores", "", "no cores, so the estimates are for screening only")
CORES_UNUSABLE = Template("cores_unusable", "cause", "not calibrated: {cause:words}")
ANSWER_IS_ELSEWHERE = Template(
    "answer_is_elsewhere",
    "strength transmission",
    "the region's one {strength} goes with its {transmission} readings",
)


class RouteApplies(Note, frozen=True):
    code = "route_applies"
    route: str
    is_first_choice: bool

    def finding(self, voice: Voice) -> str:
        if self.is_first_choice:
            return f"the route through the {self.route} applies, as all its conditions hold"
        return f"the {self.route} route applies, as the first whose conditions hold"


ROUTE_PASSED_OVER = Template(
    "route_passed_over", "route reason", "the {route} route does not apply: {reason:words}"
)
OF_SHEET = Template("of_sheet", "sheet note", "in {sheet}, {note:words}")
ROUTE_AS_CHECK = Template(
    "route_as_check",
    "route strength_mpa",
    "as a check only, the {route} route gives {strength_mpa:strength} for a 2:1 core",
)
NO_PERCENTILE = Template("no_percentile", "reason", "no 5% point of the model: {reason:words}")
NOT_SETTLED = Template(
    "not_settled", "", "the region has a possible defect or a refused reading that is not excluded"
)


class ExcludedPlace(Struct, frozen=True):
    label: str
    velocities_m_s: tuple[float, ...]  # one for each way in which it gave one
    possible_defect: bool
    reason: str  # in the user's words
    rebound: float | None = None  # of a place that has nothing else

    def words(self, voice: Voice) -> str:
        velocities = " and ".join(voice.measure(v, "m/s", ".0f") for v in self.velocities_m_s)
        if self.rebound and not velocities:
            velocities = f"rebound {self.rebound:.3g}"
        defect = ", a possible defect" if self.possible_defect else ""
        reason = " ".join(self.reason.split())
        return f"{self.label} ({velocities or 'no usable reading'}{defect}; reason: {reason})"


class PlacesExcluded(Note, frozen=True):
    code = "places_excluded"
    places: tuple[ExcludedPlace, ...]

    def finding(self, voice: Voice) -> str:
        listed = voice.listing([place.words(voice) for place in self.places])
        return f"{plural(len(self.places), 'place')} excluded: {listed}"


SHOTS_DISAGREE = Template(
    "shots_disagree",
    "places share",
    "shots differ by over {share:.0%} at {places:list}",
    advice="if they are of different places, give each its own name",
)
CORE_AT_EXCLUDED_PLACE = Template(
    "core_at_excluded_place",
    "places",
    "a core still counts at an excluded place: {places:list}",
    advice="take it out of the cores if it is not of this concrete",
)
DAMAGED_PLACES = Template(
    "damaged_places",
    "condition places",
    "the concrete is {condition} at {places:count place}, where only cores speak for its strength: "
    "{places:list}",
)
TOO_STRONG_FOR_CORES = Template(
    "too_strong_for_cores",
    "median_mpa",
    "the cores' median strength is {median_mpa:strength}, which is beyond any strength class",
    advice="if these are loads, head their column Load (kN)",
)
UNPAIRED_CORES_BELOW = Template(
    "unpaired_cores_below", "cores", "cores that it does not rest on lie below it: {cores:list}"
)
NOT_MEASURED_HERE = Template(
    "percentile_not_measured", "", "its safety is measured only on concrete that the model knows"
)
TOO_FEW_FOR_PERCENTILE = Template(
    "too_few_for_percentile",
    "places needed",
    "it takes cores at {needed} places, and the region has {places}",
)
MOSTLY_EXTRAPOLATED = Template(
    "mostly_extrapolated",
    "outside places",
    "the calibration does not reach {outside} of the region's {places:plural place}",
    advice="core where the estimates are extrapolated",
)
TOO_FEW_WITH_TEST = Template(
    "too_few_cores_with_test",
    "test cores needed",
    "some places have only a {test} reading, which {needed} cored places must have too, and "
    "{cores} do",
    advice="take that reading at the cores",
)
NOT_ESTIMATED = Template(
    "not_estimated",
    "places",
    "the model refuses {places:plural place}, which may be the weakest",
    advice="correct their inputs, or exclude them with a reason",
)
