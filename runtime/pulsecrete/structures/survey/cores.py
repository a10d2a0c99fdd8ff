"""What a core is, and which cores make one calibration."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Struct

from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note
from pulsecrete.core.places import Place
from pulsecrete.core.specimens import (
    DEFAULT_RULE,
    Converted,
    ExcludedCore,
    Specimen,
    convert,
)
from pulsecrete.core.tasks.condition import SOUND, condition_of
from pulsecrete.core.tasks.hammer import OF_THE_HAMMER
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.structures.codes.registry import DEFAULT_CODE
from pulsecrete.structures.survey.notes import SeveralTransmissions

Amount = Annotated[float, msgspec.Meta(gt=0, lt=1000)]


class Core(Struct, frozen=True):
    """A core, or a trial batch, with the reading that it was taken with.

    A core whose place was read in two ways is here twice, under one `number`. An input that is
    absent is unknown.
    """

    location: str
    inputs: dict[str, float]
    measured_mpa: Amount
    length_mm: Amount | None = None
    diameter_mm: Amount | None = None
    rebound: Amount | None = None
    element: str = ""
    number: int | None = None
    batch: str = ""  # a plant's name for the batch
    date: str = ""  # its own, or else that of the visit that it was paired with
    unused_velocity_m_s: float | None = None  # the slower of its own and the survey's
    has_bar_across: bool = False
    rebound_as_read: Amount | None = None  # where `rebound` is corrected for an angle
    hammer_angle_deg: float | None = None

    @property
    def place(self) -> Place:
        """Its place within its region."""
        return Place("", self.element, self.location)

    @property
    def reading(self) -> dict[str, float]:
        """Its inputs, and any rebound number, with what that was corrected from."""
        hammer = {name: getattr(self, name) for name in OF_THE_HAMMER}
        return self.inputs | {name: value for name, value in hammer.items() if value is not None}

    @property
    def transmission(self) -> Transmission:
        return Transmission.of(self.inputs)

    @property
    def specimen(self) -> Specimen:
        return Specimen(self.place.label, self.measured_mpa, self.length_mm, self.diameter_mm)


class Cores(Struct, frozen=True):
    """A region's cores and the user's choices, which is all that a newer model needs."""

    region: str
    basis: str | None  # for cores with no length and diameter
    rule: str = DEFAULT_RULE
    rows: tuple[Core, ...] = ()
    transmission: str = Transmission.DIRECT.label  # of the readings that they calibrate
    code: str = DEFAULT_CODE
    is_small_region: bool = False  # as the user states
    excluded: tuple[ExcludedCore, ...] = ()

    def __post_init__(self) -> None:
        Transmission.named(self.transmission)
        for core in self.rows:  # SITE.json may have been edited
            Transmission.of(core.inputs)

    @property
    def kind(self) -> Transmission:
        return Transmission.named(self.transmission)

    @property
    def calibrating(self) -> list[Core]:
        """Those that were read in the calibration's way."""
        return [core for core in self.rows if core.transmission == self.kind]

    def undamaged(self, inputs: list[str]) -> list[Core]:
        """Those of them that can calibrate a model of these inputs."""
        return [core for core in self.calibrating if condition_of(core.inputs, inputs) == SOUND]

    @property
    def exclusion_notes(self) -> list[Note]:
        return [core.note for core in self.excluded]

    def for_transmission(self, label: str) -> "Cores":
        return msgspec.structs.replace(self, transmission=label)

    def converted(self, cores: Sequence[Core], shape: str | None) -> Converted:
        return convert([core.specimen for core in cores], self.basis, self.rule, shape)


def distinct(cores: Sequence[Core]) -> list[Core]:
    """Each core once, however many ways its place was read."""
    by_identity: dict[tuple[str, int], Core] = {}
    for position, core in enumerate(cores):
        identity = ("position", position) if core.number is None else ("number", core.number)
        by_identity[identity] = core
    return list(by_identity.values())


def count_places(cores: Sequence[Core]) -> int:
    return len({core.place.key for core in cores})


def only_transmission(cores: Sequence[Core]) -> Transmission:
    """The best one that leaves out no core. Raises InputError if the user must choose."""
    kinds = sorted({core.transmission for core in cores})
    for kind in kinds:
        if sum(core.transmission == kind for core in cores) == len(distinct(cores)):
            return kind
    raise InputError(SeveralTransmissions(tuple(kinds)))
