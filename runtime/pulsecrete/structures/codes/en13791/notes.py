"""Why the method gives no strength, and what it says beside one."""

from pulsecrete.core.notes import Note, Voice, plural
from pulsecrete.structures.codes.en13791.figures import (
    LARGE_DIAMETER_MM,
    MOST_EXTRAPOLATION_MPA,
    SMALL_DIAMETER_MM,
    SMALL_REGION_CORES,
    SMALL_REGION_M3,
    SMALL_REGION_RANGE,
    WIDTHS_OF_AGGREGATE,
)


class OtherFactors(Note, frozen=True):
    standard: str

    def finding(self, voice: Voice) -> str:
        return f"the method of EN 13791 takes its own core factors, not those of {self.standard}"


class SquatLightweight(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "EN 13791's factor for 1:1 cores is for normal-weight concrete, not lightweight"

    def advice(self, voice: Voice) -> str:
        return "test 2:1 cores"


class TooNarrow(Note, frozen=True):
    diameter_mm: float

    def finding(self, voice: Voice) -> str:
        return (
            f"a core is {self.diameter_mm:g} mm wide, and the method of EN 13791 takes none "
            f"under {SMALL_DIAMETER_MM} mm"
        )


class TooNarrowForAggregate(Note, frozen=True):
    diameter_mm: float
    aggregate_mm: float

    def finding(self, voice: Voice) -> str:
        return (
            f"a core is {self.diameter_mm:g} mm wide, and with {self.aggregate_mm:g} mm aggregate "
            f"the method of EN 13791 needs {WIDTHS_OF_AGGREGATE * self.aggregate_mm:g} mm"
        )


class TooFewCores(Note, frozen=True):
    places: int
    needed: int
    are_small: bool

    def finding(self, voice: Voice) -> str:
        size = f", if under {LARGE_DIAMETER_MM} mm wide" if self.are_small else ""
        return (
            f"too few cores, as they are from {plural(self.places, 'place')} and the method of "
            f"EN 13791 needs {self.needed}{size}"
        )


class LineDoesNotRise(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "on these cores, strength does not rise with velocity"


class TooFewPlaces(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "the survey has fewer than two places that count"


class LineExtrapolated(Note, frozen=True):
    places: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return (
            f"the line would be extrapolated by more than {voice.strength(MOST_EXTRAPOLATION_MPA)}"
            f" at {voice.listing(self.places)}"
        )

    def advice(self, voice: Voice) -> str:
        return "core there"


class UnconfirmedLine(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return (
            "unconfirmed rule: the limits on the site line's use are not from EN 13791's own text"
        )


class AssumedWide(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return (
            f"cores of no stated diameter are taken to be {LARGE_DIAMETER_MM} mm or wider, "
            "and three times as wide as the largest aggregate"
        )


class GrubbsOutlier(Note, frozen=True):
    core: str

    def finding(self, voice: Voice) -> str:
        return (
            f"Grubbs's test (at 1%, an unconfirmed level) flags the core at {self.core}, "
            "which is kept"
        )

    def advice(self, voice: Voice) -> str:
        return "the engineer decides"


class ChosenForSpread(Note, frozen=True):
    cores_sd_m_s: float
    survey_sd_m_s: float

    def finding(self, voice: Voice) -> str:
        return (
            "the cores look chosen for their spread, which biases the cores-alone route low: "
            f"their velocities scatter by {self.cores_sd_m_s:.0f} m/s, and the survey's by "
            f"{self.survey_sd_m_s:.0f}"
        )


class CoresFromFastPlaces(Note, frozen=True):
    excess_m_s: float

    def finding(self, voice: Voice) -> str:
        return (
            f"the cored places are {self.excess_m_s:.0f} m/s faster than the survey on average, "
            "which biases the cores-alone route high"
        )

    def advice(self, voice: Voice) -> str:
        return "core the slower places too"


class TooFewForSmallRegion(Note, frozen=True):
    at_lowest: int

    def finding(self, voice: Voice) -> str:
        return (
            f"it takes {SMALL_REGION_CORES} cores where the readings are lowest, "
            f"and there are {self.at_lowest}"
        )


class LowestUnknown(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "some places were read in another way, so it is not known where readings are lowest"


class LowestNotCored(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return "no core is from where the readings are lowest"

    def advice(self, voice: Voice) -> str:
        return "core the slowest places"


class RangeTooWide(Note, frozen=True):
    share: float

    def finding(self, voice: Voice) -> str:
        return (
            f"the cores range over {self.share:.1%} of their mean, "
            f"and the limit is {SMALL_REGION_RANGE:.0%}"
        )


class StatedSmall(Note, frozen=True):
    def finding(self, voice: Voice) -> str:
        return f"the region is stated to be small, which is {SMALL_REGION_M3} m³ at most"


class TooNarrowForSmallRegion(Note, frozen=True):
    diameter_mm: float

    def finding(self, voice: Voice) -> str:
        return (
            f"it takes cores of {LARGE_DIAMETER_MM} mm or more, and one is {self.diameter_mm:g} mm"
        )
