"""What a code of practice is given, and what it gives."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from pulsecrete.core.arrays import Floats
from pulsecrete.core.notes import Note
from pulsecrete.core.specimens import Conversion, Specimen
from pulsecrete.core.tasks.indirect import PULSE_TEST, IndirectTest
from pulsecrete.core.tasks.rebound import ImpactRule
from pulsecrete.structures.codes.line import Line


class Points(NamedTuple):
    """Places, each with a reading in one test."""

    names: Sequence[str]
    readings: Floats  # on the scale of the site line
    test: IndirectTest = PULSE_TEST


class SingleCore(NamedTuple):
    """For a code that corrects each core further, before a place takes their mean."""

    place: Hashable  # equal for the cores of one place
    specimen: Specimen
    strength_mpa: float  # as a 2:1 core
    moisture: str  # a label of CORE_MOISTURE, or empty


class Evidence(NamedTuple):
    """What is known of a region. Strengths are those of a 2:1 core, and one for each place."""

    specimens: Sequence[Specimen]
    basis: str | None  # of the specimens that have no length and diameter
    rule: str  # the name of their conversion
    is_lightweight: bool
    max_aggregate_mm: float | None
    cored: Sequence[str]  # all cored places, however they were read
    strengths: Floats  # at those
    lowest_mpa: float  # of the single cores, which a mean would hide
    pairs: Points  # those of them that were read in the site line's way
    line: Line | None  # through those
    is_small_region: bool
    survey: Points | None  # the places that count, read in that way
    has_other_places: bool  # that count, and were read only in other ways
    single_cores: Sequence[SingleCore] = ()  # one for each specimen
    untested: Sequence[str] = ()  # the places that count, and lack the site line's test
    other_test: tuple[Points, Points] | None = None  # its pairs and its survey, in a mixed region

    @property
    def narrowest_mm(self) -> float:
        return min(specimen.diameter_mm or math.inf for specimen in self.specimens)

    @property
    def has_every_diameter(self) -> bool:
        return all(specimen.diameter_mm for specimen in self.specimens)


class Characteristic(Struct, frozen=True):
    """The strength that a route gives, as a 2:1 core. A subclass may add the figures behind it."""

    strength_mpa: float


class Outcome(NamedTuple):
    """What one route gives. With no characteristic strength, the notes say why."""

    characteristic: Characteristic | None
    notes: Sequence[Note] = ()
    working: Sequence[Note] = ()  # each step of the sum, with its formula
    needs_slower_cores: bool = False
    uses_line: bool = False  # whether the working gives the site line


class Conclusion(NamedTuple):
    """What a code makes of a region's results."""

    cells: Mapping[str, str | float | None] = {}  # by the code's columns; an absent one is empty
    statement: Note | None = None  # beside the headline


class Verdict(NamedTuple):
    """Whether concrete meets its specified strength. For None, the statement says why not."""

    meets: bool | None
    statement: Note  # for a client
    working: Sequence[Note] = ()

    @property
    def label(self) -> str | None:
        return None if self.meets is None else "meets" if self.meets else "fails"


def reaches(strength_mpa: float, limit_mpa: float) -> bool:
    """A strength that equals its limit does, whatever rounding did to their last digits."""
    return round(strength_mpa - limit_mpa, 9) >= 0


class Wording(NamedTuple):
    """A code's own terms. The examples are EN 13791's."""

    strength: str  # in a sentence: "characteristic strength"
    headline: str  # beside the number: "characteristic in-situ strength"
    meaning: str  # sentences under the results
    source: str  # what the strength comes from: "the cores and the site line"
    reach: str  # `reach` in words, if it has a limit: "the site line may be extended"
    method: Note  # its formulas and tabled values
    unconfirmed: str = ""  # its rules that have no source: "the level of Grubbs's test"


class CodeOfPractice(Protocol):
    """A standard's way from cores and impacts to a region's answer."""

    title: str
    conversion: Conversion  # of cores, unless the user names a rule
    impact_rule: ImpactRule
    columns: tuple[str, ...]  # that it adds to an answer
    wording: Wording

    def obstacles(self, evidence: Evidence) -> list[Note]:
        """Why no route may be taken."""

    def reach(self, evidence: Evidence) -> float:
        """How far below the lowest core a place may read, in m/s or in rebound numbers."""

    def routes(self, evidence: Evidence) -> dict[str, Outcome]:
        """Its routes by name, the preferred one first."""

    def conclude(self, evidence: Evidence, strength_mpa: float | None) -> Conclusion:
        """From the strength that applies, if any. It is not asked while there is an obstacle."""

    def judge(self, evidence: Evidence, strength_mpa: float, specified_mpa: float) -> Verdict:
        """It is asked only where a strength applies."""

    def remarks(self, evidence: Evidence) -> list[Note]:
        """What the engineer should know, with or without a result."""
