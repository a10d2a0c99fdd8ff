"""What can be said of a survey's sheets, places and cores."""

from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.places import Names
from pulsecrete.core.specimens import CORE_FACTOR

SLOW_SHOT = Template(
    "slow_shot",
    "velocity_m_s",
    "possible defect: one shot gave {velocity_m_s:.0f} m/s",
    advice="examine this place",
)
FAR_SLOWER = Template(
    "far_slower",
    "share",
    "possible defect: {share:.0%} of its region's usual velocity",
    advice="examine this place, or core it",
)
SHEAR_ARRIVAL = Template(
    "shear_arrival",
    "share",
    "{share:.0%} of its region's median velocity: a shear arrival, or real damage",
)
SHOTS_SCATTER = Template(
    "shots_scatter",
    "lowest_m_s highest_m_s",
    "its shots range from {lowest_m_s:.0f} m/s to {highest_m_s:.0f} m/s",
    advice="check them",
)
SHOTS_LEFT_OUT = Template(
    "shots_left_out",
    "count",
    "{count:plural shot} left out, as refused, earlier or taken differently",
)
TIME_DOES_NOT_GROW = Template(
    "time_does_not_grow", "", "time does not grow with spacing", advice="repeat the traverse"
)
NO_STRAIGHT_LINE = Template(
    "no_straight_line",
    "",
    "time against spacing is no straight line",
    advice="look for a crack or a layer",
)
FROM_TRAVERSE = Template(
    "from_traverse",
    "shots velocity_m_s",
    "the velocity is {velocity_m_s:.0f} m/s, the slope through this place's {shots} indirect shots",
)
UNNAMED_TRAVERSE = Template(
    "unnamed_traverse",
    "",
    "an indirect shot taken alone, which reads slow if it is one of a traverse",
    advice="give a traverse's shots one location, for its slope",
)
OPEN_DEFECTS = Template(
    "open_defects",
    "places",
    "possible defect at {places:list}",
    advice="examine it, and correct the reading or exclude the place with a reason",
)
PLACES_WITH_REFUSED_SHOTS = Template(
    "places_with_refused_shots",
    "places",
    "refused reading at {places:list}",
    advice="correct the reading, or exclude the place with a reason",
)
NO_PLACE_COUNTS = Template("no_place_counts", "", "every place of the region is excluded")


class FasterReadingCounts(Note, frozen=True):
    code = "faster_reading_counts"
    cores: Names
    used_m_s: tuple[float, ...]
    unused_m_s: tuple[float, ...]

    def finding(self, voice: Voice) -> str:
        each = zip(self.cores, self.used_m_s, self.unused_m_s, strict=True)
        cores = voice.listing(
            [
                f"{at} ({voice.measure(used, 'm/s', '.0f')}, "
                f"not {voice.scale.amount(other, 'm/s', '.0f')})"
                for at, used, other in each
            ]
        )
        return (
            "where a core's own velocity differs from the survey's, the faster counts, as it gives "
            f"the survey's places the lower strengths: {cores}"
        )


UNREADABLE_DATES = Template(
    "unreadable_dates",
    "cells",
    "a date that tells visits apart cannot be read: {cells:list}",
    advice="write it as year-month-day, such as 2027-01-25",
)
DAY_OR_MONTH_FIRST = Template(
    "day_or_month_first",
    "cells",
    "which visit counts depends on whether the day or the month comes first in {cells:list}",
    advice="write the dates as year-month-day, such as 2027-01-25, or name the months",
)
READ_OTHERWISE = Template(
    "read_otherwise",
    "transmission places",
    "{places:count place} read only by {transmission} transmission, left out of the site line and "
    "judged for defects among themselves: {places:list}",
)
IN_NO_REGION = Template(
    "in_no_region",
    "places",
    "{places:count place} of no region, or of one spelt much like this, "
    "left out, but judged as if it were here: {places:list}",
    advice="name the region of any that belongs here",
)
ROWS_ARE_SHOTS = Template(
    "rows_are_shots",
    "rows cores",
    "the {rows} rows repeat their strengths, and are taken as {cores} cores",
    advice="if they are not, give each core a location",
)


class OwnReboundNotUsed(Note, frozen=True):
    code = "own_rebound_not_used"
    cores: tuple[str, ...]
    cause: Note

    def finding(self, voice: Voice) -> str:
        return f"the core at {voice.listing(self.cores)} has {self.cause.finding(voice)}"

    def advice(self, voice: Voice) -> str:
        return self.cause.advice(voice)


class CoreMatchesNoPlace(Note, frozen=True):
    code = "core_matches_no_place"
    core: str
    similar: Names

    def finding(self, voice: Voice) -> str:
        similar = f" (it has {voice.listing(self.similar)})" if self.similar else ""
        return f"the core at {self.core} matches no place of the survey{similar}"

    def advice(self, voice: Voice) -> str:
        return "name it as the survey does"


NO_LOCATIONS = Template(
    "no_locations",
    "",
    "the cores cannot be joined to the survey, as it names no location",
    advice="head the column that names each place Location",
)
CORE_MATCHES_SEVERAL = Template(
    "core_matches_several",
    "core places",
    "the core at {core} matches {places:count place} of the survey ({places:list})",
    advice="give its element and region",
)
NO_INDIRECT_TEST = Template(
    "no_indirect_test", "", "a survey needs a model that takes a pulse velocity: upv or lwac"
)
CORE_HAS_NO_READING = Template(
    "core_has_no_reading", "core", "the core at {core} has no usable reading to pair with"
)
CORES_READING_REFUSED = Template(
    "cores_reading_refused",
    "core reasons",
    "the survey's reading for the core at {core} is refused: {reasons:joined}",
)
CORE_OF_WHICH_AGE = Template(
    "core_of_which_age",
    "core ages",
    "the core at {core} matches no one age of its place's readings ({ages:and} days)",
    advice="give the age at which the core's reading was taken",
)
CORE_OF_WHICH_DATE = Template(
    "core_of_which_date",
    "core dates",
    "the core at {core} has no readable date, and its place was read on several ({dates:list})",
    advice="give the date on which it was drilled, such as 2027-01-25",
)
SEVERAL_TRANSMISSIONS = Template(
    "several_transmissions",
    "transmissions",
    "a calibration is for one kind of transmission, and the cores were read {transmissions:and} "
    "(an empty cell counts as direct)",
    advice="choose a transmission",
)
SLOWER_THAN_CORES = Template(
    "slower_than_cores",
    "places velocity_m_s slowest_core_m_s",
    "the survey shows weaker concrete than the cores can speak for, as the slowest core reads "
    "{slowest_core_m_s:.0f} m/s, and {places:count place} down to {velocity_m_s:.0f} m/s: "
    "{places:list}",
    advice="core the slowest",
)
REFUSED_BY_MODEL = Template(
    "refused_by_model",
    "places",
    "the model refuses {places:list}, which may be the weakest",
    advice="correct the inputs there, or exclude the place with a reason",
)
DAMAGE_NOT_CORED = Template(
    "damage_not_cored",
    "places",
    "no core is from concrete that is damaged as at {places:list}, which may be the weakest",
    advice="core there, or give the damaged concrete a region of its own",
)
SOFTER_THAN_CORES = Template(
    "softer_than_cores",
    "places rebound lowest_core",
    "the survey shows weaker concrete than the cores can speak for, as the lowest rebound number "
    "at a core is {lowest_core:.1f}, with {places:count place} down to {rebound:.1f}: "
    "{places:list}",
    advice="core the lowest",
)
NO_CORE_SHARES_TEST = Template(
    "no_core_shares_test",
    "test places",
    "no core has a {test} reading, which is all that is known of {places:list}",
    advice="core the lowest of them, or make that test at the cores",
)
HIGHER_REBOUND_COUNTS = Template(
    "higher_rebound_counts",
    "cores",
    "where a core's own rebound number differs from the survey's, the higher counts on the site "
    "line, as it gives the survey's places the lower strengths: {cores:list}",
)
SLOW_AND_UNCORED = Template(
    "slow_and_uncored",
    "places",
    "the velocity shows poor concrete at {places:list}, and no core has a velocity",
    advice="core the slowest",
)
CORE_OF_WHICH_REGION = Template(
    "core_of_which_region",
    "core regions",
    "the core at {core} could be of any of {regions:quoted}",
    advice="give its region",
)
NO_CORE_CALIBRATES = Template(
    "no_core_calibrates",
    "",
    "no core has a reading, or a place in the survey, so none can calibrate",
    advice="give their locations, or assess the cores alone",
)
NO_CORE_FROM_WEAK_PLACES = Template(
    "no_core_from_weak_places",
    "places",
    "the survey shows far weaker concrete at {places:count place}, and no core names a place: "
    "{places:list}",
    advice="core the weakest, give the cores their locations, or exclude a place with a reason",
)


class CoreNeedsFactor(Note, frozen=True):
    code = "core_needs_factor"
    core: str
    ratio: float
    measured_mpa: float
    standard: str
    scope: str

    def finding(self, voice: Voice) -> str:
        return (
            f"the core at {self.core}, of {voice.strength(self.measured_mpa)} as crushed, has a "
            f"length/diameter ratio of {self.ratio:.2f} and so no factor, as {self.standard} "
            f"converts {voice.scale.nominal(self.scope)}"
        )

    def advice(self, voice: Voice) -> str:
        return f"check its size, or give {voice.name(CORE_FACTOR.name)} from the laboratory"
