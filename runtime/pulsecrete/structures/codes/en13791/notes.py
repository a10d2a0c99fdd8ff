"""Why the method gives no strength, and what it says beside one."""

from pulsecrete.core.notes import Note, Template, Voice, plural
from pulsecrete.structures.codes.en13791 import figures

OTHER_FACTORS = Template(
    "other_factors",
    "standard",
    "the method of EN 13791 takes its own core factors, not those of {standard}",
    advice="choose ACI as the code of practice, which takes them",
)
SQUAT_LIGHTWEIGHT = Template(
    "squat_lightweight",
    "",
    "EN 13791's factor for 1:1 cores is for normal-weight concrete, not lightweight",
    advice="test 2:1 cores",
)
TOO_NARROW = Template(
    "too_narrow",
    "diameter_mm",
    "a core is {diameter_mm:g} mm wide, and the method of EN 13791 takes none under "
    "{small_diameter_mm} mm",
    small_diameter_mm=figures.SMALL_DIAMETER_MM,
)
TOO_NARROW_FOR_AGGREGATE = Template(
    "too_narrow_for_aggregate",
    "diameter_mm aggregate_mm needed_mm",
    "a core is {diameter_mm:g} mm wide, and with {aggregate_mm:g} mm aggregate the method of "
    "EN 13791 needs {needed_mm:g} mm",
)
MEETS_SPECIFIED = Template(
    "meets_specified",
    "specified_mpa",
    "the concrete meets the specified cylinder strength of {specified_mpa:strength}",
)
FAILS_SPECIFIED = Template(
    "fails_specified",
    "specified_mpa",
    "the concrete fails to meet the specified cylinder strength of {specified_mpa:strength}",
)
SUPPORTS_CLASS = Template("supports_class", "strength_class", "supports class {strength_class}")
SUPPORTS_NO_CLASS = Template("supports_no_class", "", "supports no strength class")


class TooFewCores(Note, frozen=True):
    code = "too_few_cores"
    places: int
    needed: int
    are_small: bool

    def finding(self, voice: Voice) -> str:
        large = voice.measure(figures.LARGE_DIAMETER_MM, "mm")
        size = f", if under {large} wide" if self.are_small else ""
        return (
            f"too few cores, as they are from {plural(self.places, 'place')} and the method of "
            f"EN 13791 needs {self.needed}{size}"
        )


LINE_DOES_NOT_RISE = Template(
    "line_does_not_rise", "test", "on these cores, strength does not rise with {test}"
)
NO_COMMON_TEST = Template(
    "no_common_test",
    "test places",
    "no one test was made at every place, and a line on {test} would leave out {places:list}",
    advice="make that test there too",
)
TOO_FEW_PLACES = Template("too_few_places", "", "the survey has fewer than two places that count")
LINE_EXTRAPOLATED = Template(
    "line_extrapolated",
    "places",
    "the line would be extrapolated by more than {most_extrapolation_mpa:strength} at "
    "{places:list}",
    advice="core there",
    most_extrapolation_mpa=figures.MOST_EXTRAPOLATION_MPA,
)
ASSUMED_WIDE = Template(
    "assumed_wide",
    "",
    "cores of no stated diameter are taken to be {large_diameter_mm} mm or wider, and three "
    "times as wide as the largest aggregate",
    large_diameter_mm=figures.LARGE_DIAMETER_MM,
)
GRUBBS_OUTLIER = Template(
    "grubbs_outlier",
    "core",
    "Grubbs's test at 1% flags the core at {core} as an outlier, and it is kept",
    advice="the engineer decides",
)
CHOSEN_FOR_SPREAD = Template(
    "chosen_for_spread",
    "cores_sd_m_s survey_sd_m_s",
    "the cores look chosen for their spread, which biases the cores-alone route low: their "
    "velocities scatter by {cores_sd_m_s:.0f} m/s, and the survey's by {survey_sd_m_s:.0f} m/s",
)
CORES_FROM_FAST_PLACES = Template(
    "cores_from_fast_places",
    "excess_m_s",
    "the cored places are {excess_m_s:.0f} m/s faster than the survey on average, so the cores "
    "would overstate the strength",
    advice="core the slower places too",
)
CHOSEN_FOR_REBOUND_SPREAD = Template(
    "chosen_for_rebound_spread",
    "cores_sd survey_sd",
    "the cores look chosen for their spread, which biases the cores-alone route low: their "
    "rebound numbers scatter by {cores_sd:.1f}, and the survey's by {survey_sd:.1f}",
)
CORES_FROM_HARD_PLACES = Template(
    "cores_from_hard_places",
    "excess",
    "the cored places' rebound numbers are {excess:.1f} above the survey's on average, which "
    "biases the cores-alone route high",
    advice="core where they are lower too",
)
TOO_FEW_FOR_SMALL_REGION = Template(
    "too_few_for_small_region",
    "at_lowest",
    "it takes {small_region_cores} cores where the readings are lowest, and the region has "
    "{at_lowest}",
    small_region_cores=figures.SMALL_REGION_CORES,
)
LOWEST_UNKNOWN = Template(
    "lowest_unknown",
    "",
    "some places were read in another way, so it is not known where readings are lowest",
)
LOWEST_NOT_CORED = Template(
    "lowest_not_cored", "", "no core is from where the readings are lowest", advice="core there"
)
RANGE_TOO_WIDE = Template(
    "range_too_wide",
    "share",
    "the cores range over {share:.1%} of their mean, and the limit is {small_region_range:.0%}",
    small_region_range=figures.SMALL_REGION_RANGE,
)
STATED_SMALL = Template(
    "stated_small",
    "",
    "the region is stated to be small, which is {small_region_m3:measure m³} at most",
    small_region_m3=figures.SMALL_REGION_M3,
)
TOO_NARROW_FOR_SMALL_REGION = Template(
    "too_narrow_for_small_region",
    "diameter_mm",
    "it takes cores of {large_diameter_mm} mm or more, and one is {diameter_mm:g} mm",
    large_diameter_mm=figures.LARGE_DIAMETER_MM,
)
NO_CORE_HAS_READING = Template("no_core_has_reading", "", "no core has a reading to fit a line to")
