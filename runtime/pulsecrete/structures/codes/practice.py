"""What a code of practice is given, and what it gives."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

from msgspec import Struct

from pulsecrete.core.arrays import Floats
from pulsecrete.core.notes import Note
from pulsecrete.core.specimens import Specimen
from pulsecrete.structures.codes.line import Line


class Route(StrEnum):
    """A way to a characteristic strength."""

    LINE = "site line"
    CORES = "cores alone"
    SMALL_REGION = "small region"


class Points(NamedTuple):
    """Places, each with a velocity."""

    names: Sequence[str]
    km_s: Floats


class Evidence(NamedTuple):
    """What is known of a region. Strengths are those of a 2:1 core, and one for each place."""

    specimens: Sequence[Specimen]
    basis: str | None  # of the specimens that have no length and diameter
    rule: str  # by which they were converted
    is_lightweight: bool
    max_aggregate_mm: float | None
    cored: Sequence[str]  # all cored places, however they were read
    strengths: Floats  # at those
    lowest_mpa: float  # of the single cores, which a mean would hide
    pairs: Points  # those of them that were read in the calibration's way
    line: Line | None  # through those
    is_small_region: bool
    survey: Points | None  # the places that count, read in that way
    has_other_places: bool  # that count, and were read only in other ways


class Characteristic(Struct, frozen=True):
    """A characteristic in-situ strength of a 2:1 core, and the figures behind it."""

    strength_mpa: float
    mean_mpa: float
    sd_mpa: float
    effective_count: float
    k: float
    lowest_mpa: float
    margin_mpa: float = 0.0


class Outcome(NamedTuple):
    """What one route gives. With no characteristic strength, the notes say why."""

    characteristic: Characteristic | None
    notes: Sequence[Note] = ()
    working: Sequence[Note] = ()  # each step of the sum, with its formula
    needs_slower_cores: bool = False


class CodeOfPractice(Protocol):
    """A standard's way from cores to a characteristic strength. Converting cores is apart."""

    @property
    def title(self) -> str: ...

    @property
    def constants(self) -> Note:
        """The tabled values that its sums use."""

    def obstacles(self, evidence: Evidence) -> list[Note]:
        """Why no route may be taken."""

    def reach_m_s(self, evidence: Evidence) -> float:
        """How much slower than the slowest core a place may be, for the cores to speak for it."""

    def routes(self, evidence: Evidence) -> dict[Route, Outcome]:
        """Its routes, the preferred one first."""

    def strength_class(self, characteristic_mpa: float, is_lightweight: bool) -> str | None:
        """The highest class that the strength supports."""

    def remarks(self, evidence: Evidence) -> list[Note]:
        """What the engineer should know, with or without a result."""
