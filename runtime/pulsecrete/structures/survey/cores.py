"""What a core is, and which cores make one calibration."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.results import Amount, Result, Results
from pulsecrete.calibration.vouching import Vouching
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE, Interval
from pulsecrete.core.errors import InputError
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note
from pulsecrete.core.places import UNPLACED
from pulsecrete.core.specimens import Conversion, Specimen
from pulsecrete.core.tasks.condition import SOUND, condition_of
from pulsecrete.core.tasks.hammer import OF_THE_HAMMER
from pulsecrete.core.tasks.indirect import PULSE_TEST, REBOUND_TEST, IndirectTest, main_test_of
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.structures.codes.practice import CodeOfPractice
from pulsecrete.structures.codes.registry import DEFAULT_CODE, code_named, conversion_for
from pulsecrete.structures.survey.notes import SEVERAL_TRANSMISSIONS, CoreNeedsFactor

_HARDENING = 0.25  # the s of EN 1992-1-1's curve of strength against age, for a usual cement
_MOST_GAIN = 1.1


class Core(Result, frozen=True):
    """A core, with the reading that it was taken with.

    A core whose place was read in two ways is here twice, under one `number`.
    """

    rebound: Amount | None = None
    number: int | None = None
    date: str = ""  # its own, or else that of the visit that it was paired with
    unused_velocity_m_s: float | None = None  # the slower of its own and the survey's
    has_bar_across: bool = False
    rebound_as_read: Amount | None = None  # where `rebound` is corrected for an angle
    hammer_angle_deg: float | None = None
    moisture: str = ""  # when it was crushed
    specified_mpa: Amount | None = None  # on its own row, where the survey's is among its inputs
    other_rebound: float | None = None  # its own or the survey's, whichever `rebound` is not
    laboratory_number: str = ""  # as on the certificate
    remarks: str = ""
    factor: Amount | None = None  # the laboratory's own, to a 2:1 core
    is_paired: bool = True  # with a reading. If not, it counts and calibrates nothing.

    @property
    def specimen(self) -> Specimen:
        crushed = (self.measured_mpa, self.length_mm, self.diameter_mm)
        return Specimen(self.label, *crushed, self.laboratory_number, self.remarks, self.factor)

    @property
    def label(self) -> str:
        """Its place, and its number where that is all that tells it from others."""
        if self.location == UNPLACED and self.laboratory_number:
            return f"{self.place.label} ({self.laboratory_number})"
        return self.place.label

    @property
    def place_key(self) -> tuple[object, ...]:
        """A core with no stated place counts as a place of its own."""
        return (self.number,) if self.location == UNPLACED else self.place.key

    @property
    def reading(self) -> dict[str, float]:
        """Its inputs, and any rebound number, with what that was corrected from."""
        hammer = {name: getattr(self, name) for name in OF_THE_HAMMER}
        return self.inputs | {name: value for name, value in hammer.items() if value is not None}

    @property
    def test(self) -> IndirectTest | None:
        """The first of the indirect tests that it has."""
        return main_test_of(self.reading)

    def value_in(self, test: IndirectTest) -> float:
        """Its reading, or NaN. The higher of two gives the survey's places the lower strengths."""
        if test == REBOUND_TEST:
            return max(filter(None, (self.rebound, self.other_rebound)), default=math.nan)
        return self.inputs.get(test.column.name, math.nan)

    def calibrates(self, kind: Transmission) -> bool:
        """A rebound number alone has no transmission, and so serves any."""
        return self.test == REBOUND_TEST or self.transmission == kind

    @property
    def transmission(self) -> Transmission:
        return Transmission.of(self.inputs)


class Cores(Results[Core], frozen=True):
    """A region's cores. `rows` are those with a reading and a factor, which can calibrate."""

    transmission: str = Transmission.DIRECT.label  # of the readings that they calibrate
    code: str = DEFAULT_CODE
    is_small_region: bool = False  # as the user states
    unpaired: tuple[Core, ...] = ()  # with a factor and no reading
    unconverted: tuple[Core, ...] = ()  # with no factor under the rule

    def __post_init__(self) -> None:
        Transmission.named(self.transmission)
        for core in self.rows:  # SITE.json may have been edited
            Transmission.of(core.inputs)

    def holding(self, cores: Sequence[Core]) -> Self:
        """With these cores in place of its own, each among its like."""
        converted = [core for core in cores if self._has_factor(core.specimen)]
        return replace(
            self,
            rows=tuple(core for core in converted if core.is_paired),
            unpaired=tuple(core for core in converted if not core.is_paired),
            unconverted=tuple(core for core in cores if not self._has_factor(core.specimen)),
        )

    def _has_factor(self, core: Specimen) -> bool:
        """One with no size goes by the basis."""
        if core.factor is not None or core.ratio is None:
            return True
        return self.conversion.factor(core.ratio, core) is not None

    @property
    def counted(self) -> list[Core]:
        """Each core that has a factor, once."""
        return [*distinct(self.rows), *self.unpaired]

    @property
    def given(self) -> list[Core]:
        """All that are not excluded."""
        return [*self.rows, *self.unpaired, *self.unconverted]

    @property
    def is_empty(self) -> bool:
        return not self.given

    @property
    def exclusion_notes(self) -> list[Note]:
        rule = self.conversion
        without_factor = [
            CoreNeedsFactor(
                core.label, core.specimen.ratio or 0, core.measured_mpa, rule.standard, rule.scope
            )
            for core in distinct(self.unconverted)
        ]
        return [*super().exclusion_notes, *without_factor]

    @property
    def practice(self) -> CodeOfPractice:
        return code_named(self.code)

    @property
    def conversion(self) -> Conversion:
        return conversion_for(self.code, self.rule)

    @property
    def kind(self) -> Transmission:
        return Transmission.named(self.transmission)

    @property
    def calibrating(self) -> list[Core]:
        """Those whose readings have the calibration's transmission."""
        return [core for core in self.rows if core.calibrates(self.kind)]

    def can_calibrate(self, file: ModelFile) -> bool:
        """Damaged cores that cannot vouch for their concrete only count for the standard."""
        used = of_one_condition(self.calibrating, file)
        if used and condition_of(used[0].inputs, file.envelope.names) != SOUND:
            return Vouching(file, used).obstacle is None
        return bool(used)

    @property
    def age_series(self) -> Interval | None:
        """The youngest and the oldest age, if concrete gains much strength between them."""
        ages = sorted(core.inputs[AGE] for core in self.counted if core.inputs.get(AGE, 0) > 0)
        if len(ages) < 2:
            return None
        # One younger core is no series, and errs on the safe side.
        youngest, next_youngest, oldest = ages[0], ages[1], ages[-1]
        log_gain = _HARDENING * (math.sqrt(28 / next_youngest) - math.sqrt(28 / oldest))
        return (youngest, oldest) if log_gain > math.log(_MOST_GAIN) else None


def of_one_condition(cores: Sequence[Core], file: ModelFile) -> list[Core]:
    """The sound cores. With none, those of the commonest damage."""
    codes = [condition_of(core.inputs, file.envelope.names) for core in cores]
    chosen = SOUND if SOUND in codes else max(sorted(codes), key=codes.count, default=SOUND)
    return [core for core, code in zip(cores, codes, strict=True) if code == chosen]


def distinct(cores: Sequence[Core]) -> list[Core]:
    """Each core once, however many ways its place was read."""
    by_number = {(c.number, row if c.number is None else 0): c for row, c in enumerate(cores)}
    return list(by_number.values())


def readings_of(cores: Sequence[Core], test: IndirectTest) -> Floats:
    return np.array([core.value_in(test) for core in cores], dtype=float)


def lowest_reading(cores: Sequence[Core], test: IndirectTest) -> float:
    """Of the cored places, each by the mean of its cores. NaN if none has the test."""
    at_places = Groups.of_keys(core.place.key for core in cores).mean(readings_of(cores, test))
    return float(np.fmin.reduce(at_places, initial=np.nan))


def pulse_transmissions(cores: Sequence[Core]) -> list[Transmission]:
    """Of each core that has a velocity."""
    return [core.transmission for core in cores if core.test == PULSE_TEST]


def only_transmission(cores: Sequence[Core]) -> Transmission:
    """The best one that leaves out no core. Raises InputError if the user must choose."""
    kinds = sorted(set(pulse_transmissions(cores))) or [Transmission.DIRECT]
    for kind in kinds:
        if sum(core.calibrates(kind) for core in cores) == len(distinct(cores)):
            return kind
    raise InputError(SEVERAL_TRANSMISSIONS(tuple(kind.label for kind in kinds)))
