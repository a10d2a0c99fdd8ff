"""Bring the strengths of cores and cubes to one specimen shape."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Column, shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.places import Place
from pulsecrete.core.scale import UNITS, Scale

CYLINDER, CUBE = SHAPES = ("cylinder", "cube")
DEFAULT_RULE = "en"
SQUAT_FACTOR = 0.82
_STANDARD_RATIOS = (1.95, 2.05)
SQUAT_RATIOS = (0.9, 1.1)
ASTM_FACTORS = {1.0: 0.87, 1.25: 0.93, 1.5: 0.96, 1.75: 0.98}
_ASTM_LONGEST = 2.1
ASTM_STRENGTHS = (14, 41)

CORE_DIAMETER = Column("core_diameter_mm", "mm", "core diameter", (20, 350))
CORE_LENGTH = Column("core_length_mm", "mm", "core length", (20, 700))
CORE_RATIO = Column("core_length_ratio", description="length/diameter ratio", limits=(0.3, 5))
SIZE_COLUMNS = (CORE_LENGTH, CORE_DIAMETER, CORE_RATIO)
CORE_FACTOR = Column(
    "core_factor",
    description="factor to a 2:1 core, if the laboratory gives one",
    limits=(0.3, 1.25),
)
CORE_LOAD = Column("load_kn", "kN", "load at failure", (0.1, 10_000))


class Specimen(NamedTuple):
    """What was crushed. `name` is for messages."""

    name: str
    measured_mpa: float
    length_mm: float | None = None
    diameter_mm: float | None = None
    laboratory_number: str = ""
    remarks: str = ""
    factor: float | None = None  # the laboratory's own, which holds in place of a rule's

    @property
    def ratio(self) -> float | None:
        if self.length_mm and self.diameter_mm:
            return round(self.length_mm / self.diameter_mm, 6)
        return None


def possible_factors(ratio: float) -> tuple[float, float]:
    """The least and the greatest that any rule gives for a length/diameter ratio.

    The curve is a usual one, and unconfirmed. From 1:1 to 2:1, a factor may be from 0.80 to 1.
    """
    on_curve = round(2 / (1.5 + 1 / ratio), 2)
    least = 1.0 if ratio >= _STANDARD_RATIOS[0] else min(on_curve, 0.8)
    return least, max(on_curve, 1.0)


class Conversion(NamedTuple):
    """A standard's factors from a core to a 2:1 core."""

    name: str
    standard: str
    scope: str  # the length/diameter ratios that it converts, in words
    factor: Callable[[float, Specimen], float | None]  # of a core and its ratio, or None
    converts_cubes: bool = False


class Converted(NamedTuple):
    shape: str
    factors: Floats
    strengths: Floats
    notes: tuple[Note, ...]


NO_SHAPE = Template(
    "no_shape",
    "core",
    "the core at {core} has no {@core_length_mm} and {@core_diameter_mm}, and a cube reads about "
    "20% above a cylinder",
    advice="give both, or give no length and state the basis, cylinder or cube",
)


class NoFactor(Note, frozen=True):
    code = "no_factor"
    core: str
    ratio: float
    measured_mpa: float
    scopes: str
    other_rules: tuple[str, ...]  # those that convert every core

    def finding(self, voice: Voice) -> str:
        return (
            f"the core at {self.core} has a length/diameter ratio of {self.ratio:.2f} and "
            f"{voice.strength(self.measured_mpa)}, where {voice.scale.nominal(self.scopes)}"
        )

    def advice(self, voice: Voice) -> str:
        if self.other_rules:
            return f"check its size, or convert by {RULES[self.other_rules[0]].standard}"
        return "no one rule converts all of these cores, so check its size, or test another core"


CUBE_AS_CORE = Template(
    "cube_as_core",
    "",
    "unconfirmed rule: a cube counts as a 1:1 core, so cylinder = {squat_factor} x cube",
    squat_factor=SQUAT_FACTOR,
)
INTERPOLATED_FACTOR = Template(
    "interpolated_factor",
    "",
    "unconfirmed rule: ASTM C42's factors are interpolated between its tabled ratios",
)


def _en_factor(ratio: float, core: Specimen) -> float | None:
    if _STANDARD_RATIOS[0] <= ratio <= _STANDARD_RATIOS[1]:
        return 1.0
    return SQUAT_FACTOR if SQUAT_RATIOS[0] <= ratio <= SQUAT_RATIOS[1] else None


def _astm_factor(ratio: float, core: Specimen) -> float | None:
    if max(ASTM_FACTORS) < ratio <= _ASTM_LONGEST:
        return 1.0
    low, high = ASTM_STRENGTHS
    if not (1 <= ratio <= max(ASTM_FACTORS) and low <= core.measured_mpa <= high):
        return None
    return float(np.interp(ratio, list(ASTM_FACTORS), list(ASTM_FACTORS.values())))


EN = Conversion("en", "EN 13791", "0.90 to 1.10 and 1.95 to 2.05 only", _en_factor, True)
ASTM = Conversion(
    "astm", "ASTM C42", "1.00 to 2.10, and those up to 1.75 only from 14 to 41 MPa", _astm_factor
)
RULES = {rule.name: rule for rule in (EN, ASTM)}


def rule_named(name: str) -> Conversion:
    if name not in RULES:
        raise InputError(f"The rule for short cores is {' or '.join(RULES)}.")
    return RULES[name]


LIGHTWEIGHT_BASIS = "lightweight"  # begins a basis that no factor converts


def shape_factor(basis: str, shape: str) -> float:
    """From strengths on a basis, such as "150 x 300 mm cylinder", to those of a shape."""
    own = shape_of(basis)
    if own is None or shape not in SHAPES or (basis.startswith(LIGHTWEIGHT_BASIS) and own != shape):
        raise InputError(f"Strengths whose basis is {basis!r} cannot be given for a {shape}.")
    as_cylinder = {CYLINDER: 1.0, CUBE: SQUAT_FACTOR}
    return as_cylinder[own] / as_cylinder[shape]


def convert(
    specimens: Sequence[Specimen], basis: str | None, rule: Conversion | str, shape: str | None
) -> Converted:
    """Strengths as `shape`: a 2:1 cylinder, a cube, or for None whichever the specimens are.

    A core's own length and diameter decide; `basis` is for specimens with neither.
    """
    if basis not in (None, *SHAPES):
        raise InputError(f"The basis is {' or '.join(SHAPES)}.")
    rule = rule_named(rule) if isinstance(rule, str) else rule
    shape = shape or basis or CYLINDER
    for specimen in specimens:
        if not (specimen.ratio or specimen.factor) and (basis is None or specimen.length_mm):
            raise InputError(NO_SHAPE(specimen.name))
    shapes = {shape} | {CYLINDER if each.ratio or each.factor else basis for each in specimens}
    if CUBE in shapes and not rule.converts_cubes:
        raise InputError(f"{rule.standard} has no factor for cubes. Give cores or cylinders.")
    factors = np.array([_to_cylinder(specimen, basis, rule) for specimen in specimens], dtype=float)
    if unconverted := np.flatnonzero(np.isnan(factors)).tolist():
        raise InputError(_no_factor(specimens[unconverted[0]], specimens, basis, rule, shape))
    notes: list[Note] = []
    if len(shapes) > 1:
        notes.append(CUBE_AS_CORE())
    by_rule = factors[[specimen.factor is None for specimen in specimens]]
    if rule is ASTM and not set(by_rule.tolist()) <= {1.0, *ASTM_FACTORS.values()}:
        notes.append(INTERPOLATED_FACTOR())
    if shape == CUBE:
        factors /= SQUAT_FACTOR
    measured = [specimen.measured_mpa for specimen in specimens]
    return Converted(shape, factors, factors * measured, tuple(notes))


def _to_cylinder(specimen: Specimen, basis: str | None, rule: Conversion) -> float | None:
    if specimen.factor is not None:
        return specimen.factor
    if specimen.ratio is not None:
        return rule.factor(specimen.ratio, specimen)
    if basis == CUBE:
        return SQUAT_FACTOR if rule.converts_cubes else None
    return 1.0


def _no_factor(
    core: Specimen, specimens: Sequence[Specimen], basis: str | None, rule: Conversion, shape: str
) -> NoFactor:
    """No other rule is offered in place of one that only a code of practice has."""
    candidates = list(RULES.values()) if rule in RULES.values() else [rule]
    others = tuple(
        other.name
        for other in candidates
        if all(_to_cylinder(each, basis, other) for each in specimens)
        and (shape != CUBE or other.converts_cubes)
    )
    tried = [rule] if others else candidates
    scopes = ", and ".join(f"{each.standard} converts {each.scope}" for each in tried)
    return NoFactor(core.name, core.ratio or 0, core.measured_mpa, scopes, others)


_UNSTATED = "specimen not stated"


def scale_for(unit: str, own_basis: str = "", shown_basis: str | None = None) -> Scale:
    """For strengths on `own_basis`, to be shown on `shown_basis`, or for None on their own."""
    if unit not in UNITS:
        raise InputError(f"The unit is {' or '.join(UNITS)}, not {unit!r}.")
    if shown_basis is None:
        return Scale(unit, specimen=shape_of(own_basis) or _UNSTATED)
    return Scale(unit, shape_factor(own_basis, shown_basis), shown_basis)


REINFORCEMENT = Column(
    "reinforcement",
    description="bar in the core",
    categories=(("none",), ("across the axis",), ("along the axis",)),
    is_text=True,
)
CORE_MOISTURE = Column(
    "core_moisture",
    description="moisture when crushed",
    categories=(
        ("as received", "as drilled", "sealed", "standard", "moist", "damp", "wet", "ssd"),
        ("soaked", "water soaked", "saturated"),
        ("dried", "air dried", "air dry", "dry"),
    ),
    known_by_content=True,
)


class CoreExcluded(Note, frozen=True):
    code = "core_excluded"
    core: str
    measured_mpa: float | None
    reason: str

    def finding(self, voice: Voice) -> str:
        strength = (
            f" of {voice.strength(self.measured_mpa)}, as crushed," if self.measured_mpa else ""
        )
        return f"the result{strength} at {self.core} is left out: {self.reason}"


class ExcludedCore(Struct, frozen=True):
    """A core that counts nowhere. It has no specimen if it gave no strength."""

    place: Place
    specimen: Specimen | None
    reason: str

    @property
    def note(self) -> Note:
        measured_mpa = self.specimen.measured_mpa if self.specimen else None
        return CoreExcluded(self.place.label, measured_mpa, self.reason)
