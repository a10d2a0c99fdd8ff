"""`upv`: strength of normal-weight concrete from its pulse velocity, its rebound number or both."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.columns import MAX_AGGREGATE, SPECIFIED, YES_OR_NO, Column, age
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.carbonation import CARBONATION, read_carbonation
from pulsecrete.core.tasks.condition import CONDITION, read_condition
from pulsecrete.core.tasks.hammer import AS_READ, HAMMER, HAMMER_ANGLE
from pulsecrete.core.tasks.pulse import (
    CONCRETE_TYPE,
    PATH,
    STEEL,
    TIME,
    TRANSMISSION,
    VELOCITY,
    ZERO_OFFSET,
)
from pulsecrete.core.tasks.pulse_rules import (
    caution_on_path,
    caution_on_steel,
    caution_on_velocity,
    derive_velocity,
    refuse_time_without_path,
)
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.core.tasks.scope import Scope
from pulsecrete.core.tasks.task import Derivation, MixIdentity, Task
from pulsecrete.core.tasks.terms import (
    FALLS,
    RISES,
    Effect,
    Inputs,
    Term,
    log_effect,
    no_effect,
    ramps,
)

_USUAL_REBOUND = 32


def _velocity_terms(inputs: Inputs) -> Iterator[Term]:
    km_s = inputs[VELOCITY.name] / 1000
    for ramp in ramps(km_s, (3.0, 3.5, 4.0, 4.5)):
        yield Term("velocity", ramp, RISES, 0.2, is_smooth=True)


def _age_terms(inputs: Inputs) -> Iterator[Term]:
    # Past a year, concrete gains little, and its age mostly tells of the era's cement.
    first_month, first_year, _ = ramps(np.log(inputs["age_days"]), np.log([28, 365]).tolist())
    yield Term("age", first_month, RISES, 0.05)
    yield Term("age", first_year, RISES, 0.05)


def _transmission_terms(inputs: Inputs) -> Iterator[Term]:
    yield Term("indirect", np.maximum(inputs[TRANSMISSION.name] - 1, 0))


def _rebound_terms(inputs: Inputs) -> Iterator[Term]:
    yield Term("velocity", inputs[VELOCITY.name] / 1000, RISES, 0.2)
    # Scaled so that, at a usual reading, the slope is the exponent of SonReb's power law.
    yield Term("rebound", np.sqrt(inputs[REBOUND.name] / _USUAL_REBOUND) * 2, RISES, 0.4)
    yield Term("carbonation", _carbonation(inputs), FALLS)


def _carbonation(inputs: Inputs) -> Any:
    """How far the surface has hardened: from 0 in the first year to 1 at ten years.

    Concrete of unknown age counts as old, unless it is stated to be a laboratory's.
    """
    age, in_situ = inputs["age_days"], inputs["in_situ"]
    by_age = np.clip(np.log(age / 365) / np.log(10), 0, 1)
    return np.where(np.isnan(age), np.where(np.isnan(in_situ), 1, in_situ), by_age)


def _correct_rebound(readings: Readings) -> None:
    """The corrections are imported on use, as most readings name no hammer and no angle."""
    if AS_READ in readings.numbers or readings.texts.keys() & {HAMMER.name, HAMMER_ANGLE.name}:
        from pulsecrete.core.tasks.hammer_corrections import correct_rebound

        correct_rebound(readings)


UPV = Task(
    "upv",
    "Strength of normal-weight concrete from ultrasonic pulse velocity",
    inputs=(
        replace(VELOCITY, empty="unknown"),
        age("unknown"),
        Column(
            "water_cement_ratio",
            description="water/cement ratio, by mass",
            limits=(0.15, 1.5),
            entry="water_ratio",
        ),
        Column(MAX_AGGREGATE, "mm", "maximum aggregate size", limits=(2, 150)),
        Column(SPECIFIED, "MPa", "specified strength", limits=(5, 200), takes_class=True),
        Column("frequency_khz", "kHz", "transducer frequency", (10, 1000)),
        TRANSMISSION,
        Column(
            "in_situ", description="read on a structure, not in a laboratory", categories=YES_OR_NO
        ),
        REBOUND,
    ),
    helpers=(
        PATH,
        TIME,
        ZERO_OFFSET,
        STEEL,
        CONCRETE_TYPE,
        CONDITION,
        HAMMER,
        HAMMER_ANGLE,
        CARBONATION,
    ),
    required_any=(VELOCITY.name, REBOUND.name),
    derivations=(Derivation(VELOCITY.name, (PATH.name, TIME.name), derive_velocity),),
    checks=(
        read_condition,
        caution_on_path,
        caution_on_velocity,
        caution_on_steel,
        _correct_rebound,
        refuse_time_without_path,
        read_carbonation,
    ),
    effects=(
        Effect((VELOCITY.name,), _velocity_terms),
        Effect(("age_days",), _age_terms),
        log_effect("water/cement", "water_cement_ratio", FALLS, 0.2),
        log_effect("design strength", "design_strength_mpa", RISES, 0.2),
        log_effect("aggregate size", MAX_AGGREGATE),
        Effect((TRANSMISSION.name,), _transmission_terms),
        no_effect("frequency_khz", "in_situ", REBOUND.name),
    ),
    rebound_effect=Effect((VELOCITY.name, REBOUND.name, "age_days", "in_situ"), _rebound_terms),
    mix=MixIdentity(
        ("water_cement_ratio", MAX_AGGREGATE, "design_strength_mpa"), only_within_study=True
    ),
    scope=Scope(
        is_normal_weight=True, quantities=("density", "temperature"), yields_to_specimens=True
    ),
)
