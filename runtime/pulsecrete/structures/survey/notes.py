"""What can be said of a survey's sheets, places and cores."""

from pulsecrete.core.notes import Note, Voice, plural
from pulsecrete.core.places import Names
from pulsecrete.core.tasks.pulse import Transmission


class SlowShot(Note, frozen=True):
    velocity_m_s: float

    def finding(self, voice: Voice) -> str:
        return f"possible defect: one shot gave {self.velocity_m_s:.0f} m/s"

    def advice(self, voice: Voice) -> str:
        return "examine this place"


class FarSlower(Note, frozen=True):
    share: float

    def finding(self, voice: Voice) -> str:
        return f"possible defect: {self.share:.0%} of its region's usual velocity"

    def advice(self, voice: Voice) -> str:
        return "examine this place, or core it"


class ShearArrival(Note, frozen=True):
    share: float

    def finding(self, voice: Voice) -> str:
        return f"{self.share:.0%} of its region's median velocity: a shear arrival, or real damage"


class ShotsScatter(Note, frozen=True):
    lowest_m_s: float
    highest_m_s: float

    def finding(self, voice: Voice) -> str:
        return f"its shots range from {self.lowest_m_s:.0f} to {self.highest_m_s:.0f} m/s"

    def advice(self, voice: Voice) -> str:
        return "check them"


class ShotsLeftOut(Note, frozen=True):
    count: int

    def finding(self, voice: Voice) -> str:
        return f"{plural(self.count, 'shot')} left out, as refused, earlier or taken differently"


class TimeDoesNotGrow(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "time does not grow with spacing"

    def advice(self, voice: Voice) -> str:
        return "repeat the traverse"


class NoStraightLine(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "time against spacing is no straight line"

    def advice(self, voice: Voice) -> str:
        return "look for a crack or a layer"


class FromTraverse(Note, frozen=True):
    shots: int
    velocity_m_s: float

    def finding(self, voice: Voice) -> str:
        return (
            f"the velocity is {self.velocity_m_s:.0f} m/s, the slope through this place's "
            f"{self.shots} indirect shots"
        )


class UnnamedTraverse(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "an indirect shot taken alone, which reads slow if it is one of a traverse"

    def advice(self, voice: Voice) -> str:
        return "give a traverse's shots one location, for its slope"


class OpenDefects(Note, frozen=True):
    places: Names

    def finding(self, voice: Voice) -> str:
        return f"possible defect at {voice.listing(self.places)}"

    def advice(self, voice: Voice) -> str:
        return "examine it, and correct the reading or exclude the place with a reason"


class PlacesWithRefusedShots(Note, frozen=True):
    places: Names

    def finding(self, voice: Voice) -> str:
        return f"refused reading at {voice.listing(self.places)}"

    def advice(self, voice: Voice) -> str:
        return "correct the reading, or exclude the place with a reason"


class NoPlaceCounts(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "every place of the region is excluded"


class FasterReadingCounts(Note, frozen=True):
    cores: Names
    used_m_s: tuple[float, ...]
    unused_m_s: tuple[float, ...]

    def finding(self, voice: Voice) -> str:
        each = zip(self.cores, self.used_m_s, self.unused_m_s, strict=True)
        cores = voice.listing(
            [f"{at} ({used:.0f} m/s, not {other:.0f})" for at, used, other in each]
        )
        return (
            "where a core's own velocity differs from the survey's, the faster counts, as it gives "
            f"the survey's places the lower strengths: {cores}"
        )


class UnreadableDates(Note, frozen=True):
    cells: Names

    def finding(self, voice: Voice) -> str:
        return f"a date that tells visits apart cannot be read: {voice.listing(self.cells)}"

    def advice(self, voice: Voice) -> str:
        return "write it as year-month-day, such as 2027-01-25"


class DayOrMonthFirst(Note, frozen=True):
    cells: Names

    def finding(self, voice: Voice) -> str:
        return (
            "which visit counts depends on whether the day or the month comes first in "
            f"{voice.listing(self.cells)}"
        )

    def advice(self, voice: Voice) -> str:
        return "write the dates as year-month-day, such as 2027-01-25, or name the months"


class ReadOtherwise(Note, frozen=True):
    transmission: Transmission
    places: Names

    def finding(self, voice: Voice) -> str:
        return (
            f"{plural(len(self.places), self.transmission.label + ' place')} left out of the site "
            f"line, and judged for defects among themselves: {voice.listing(self.places)}"
        )


class InNoRegion(Note, frozen=True):
    places: Names

    def finding(self, voice: Voice) -> str:
        return (
            f"{plural(len(self.places), 'place')} in no named region left out, "
            f"but judged for defects: {voice.listing(self.places)}"
        )

    def advice(self, voice: Voice) -> str:
        return "name the region of any that belongs here"


class RowsAreShots(Note, frozen=True):
    rows: int
    cores: int

    def finding(self, voice: Voice) -> str:
        return f"the {self.rows} rows repeat their strengths, and are taken as {self.cores} cores"

    def advice(self, voice: Voice) -> str:
        return "if they are not, give each core a location"


class OwnReboundNotUsed(Note, frozen=True):
    cores: tuple[str, ...]
    cause: Note

    def finding(self, voice: Voice) -> str:
        return f"the core at {voice.listing(self.cores)} has {self.cause.finding(voice)}"

    def advice(self, voice: Voice) -> str:
        return self.cause.advice(voice)


class UnusableCore(Note, frozen=True):
    core: str
    faults: tuple[Note, ...]

    def finding(self, voice: Voice) -> str:
        return f"the core at {self.core} cannot be used: {voice.joined(self.faults)}"


class CoreMatchesNoPlace(Note, frozen=True):
    core: str
    similar: Names

    def finding(self, voice: Voice) -> str:
        similar = f" (it has {voice.listing(self.similar)})" if self.similar else ""
        return f"the core at {self.core} matches no place of the survey{similar}"

    def advice(self, voice: Voice) -> str:
        return "name it as the survey does"


class NoLocations(Note, frozen=True):
    sheet: str

    def finding(self, voice: Voice) -> str:
        return f"the cores cannot be joined to the survey, as {self.sheet} names no location"

    def advice(self, voice: Voice) -> str:
        return "head the column that names each place Location"


class CoreMatchesSeveral(Note, frozen=True):
    core: str
    places: Names

    def finding(self, voice: Voice) -> str:
        return (
            f"the core at {self.core} matches {len(self.places)} places of the survey "
            f"({voice.listing(self.places)})"
        )

    def advice(self, voice: Voice) -> str:
        return "give its element and region"


class CoreHasNoReading(Note, frozen=True):
    core: str

    def finding(self, voice: Voice) -> str:
        return f"the core at {self.core} has no usable reading to pair with"


class CoreOfWhichAge(Note, frozen=True):
    core: str
    ages: tuple[float, ...]

    def finding(self, voice: Voice) -> str:
        ages = " and ".join(f"{age:g}" for age in self.ages)
        return f"the core at {self.core} matches no one age of its place's readings ({ages} days)"

    def advice(self, voice: Voice) -> str:
        return "give the age at which the core's reading was taken"


class CoreOfWhichDate(Note, frozen=True):
    core: str
    dates: Names

    def finding(self, voice: Voice) -> str:
        return (
            f"the core at {self.core} has no readable date, and its place was read on several "
            f"({voice.listing(self.dates)})"
        )

    def advice(self, voice: Voice) -> str:
        return "give the date on which it was drilled, such as 2027-01-25"


class CoreNamesNoRegion(Note, frozen=True):
    core: str

    def finding(self, voice: Voice) -> str:
        return f"the result at {self.core} names no region, and other results do"

    def advice(self, voice: Voice) -> str:
        return "give its region"


class SeveralRegions(Note, frozen=True):
    regions: Names

    def finding(self, voice: Voice) -> str:
        regions = voice.listing(list(map(repr, self.regions)))
        return f"a calibration is for one region, and the results are from {regions}"

    def advice(self, voice: Voice) -> str:
        return "choose a region"


class SeveralTransmissions(Note, frozen=True):
    transmissions: tuple[Transmission, ...]

    def finding(self, voice: Voice) -> str:
        kinds = " and ".join(kind.label for kind in self.transmissions)
        return (
            f"a calibration is for one kind of transmission, and the cores were read {kinds} "
            "(an empty cell counts as direct)"
        )

    def advice(self, voice: Voice) -> str:
        return "choose a transmission"


class BarsAcross(Note, frozen=True):
    cores: Names

    def finding(self, voice: Voice) -> str:
        return f"a bar lies across the core at {voice.listing(self.cores)}, which counts as it is"


class SlowerThanCores(Note, frozen=True):
    places: Names  # the slowest first
    velocity_m_s: float
    slowest_core_m_s: float

    def finding(self, voice: Voice) -> str:
        return (
            f"the survey shows weaker concrete than the cores can speak for, as the slowest core "
            f"reads {self.slowest_core_m_s:.0f} m/s, and {plural(len(self.places), 'place')} down "
            f"to {self.velocity_m_s:.0f} m/s: {voice.listing(self.places)}"
        )

    def advice(self, voice: Voice) -> str:
        return "core the slowest"


class RefusedByModel(Note, frozen=True):
    places: Names

    def finding(self, voice: Voice) -> str:
        return f"the model refuses {voice.listing(self.places)}, which may be the weakest"

    def advice(self, voice: Voice) -> str:
        return "correct the inputs there, or exclude the place with a reason"


class DamageNotCored(Note, frozen=True):
    places: Names

    def finding(self, voice: Voice) -> str:
        return (
            f"no core is from concrete that is damaged as at {voice.listing(self.places)}, "
            "which may be the weakest"
        )

    def advice(self, voice: Voice) -> str:
        return "core there, or give the damaged concrete a region of its own"
