"""`rac`: strength from the mix of a recycled-aggregate concrete."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pulsecrete.core.columns import age
from pulsecrete.core.tasks.batches import EARLY_AGE, EARLY_STRENGTH
from pulsecrete.core.tasks.ingredients import (
    ABSORBED_WATER,
    ABSORPTION,
    ADDITIONS,
    AMOUNTS,
    BARE_SHARE,
    BINDER,
    HELPERS,
    SHARE_OF_BINDER,
    SHARE_OF_CEMENT,
    TOTAL_WATER,
    WATER_BINDER,
    WATER_CEMENT,
)
from pulsecrete.core.tasks.mix_rules import complete_mix
from pulsecrete.core.tasks.scope import LIGHTWEIGHT_KG_M3, TOTAL_MASS, Scope
from pulsecrete.core.tasks.task import Combination, Derivation, MixIdentity, Task
from pulsecrete.core.tasks.terms import FALLS, FREE, RISES, Effect, Inputs, Term, ramps

BINDERS = ("cement", *(column.name for column in ADDITIONS))
_INGREDIENTS = tuple(column.name for column in AMOUNTS)


def binder(inputs: Inputs) -> Any:
    """Cement and all that stands in for it."""
    return sum((inputs[name] for name in BINDERS[1:]), start=inputs["cement"])


def mix_coordinates(inputs: Inputs) -> dict[str, Any]:
    """Where a mix lies among others. Usual mixes differ by about one in each.

    Water and age are not among them, so a plant's drift cannot reverse their effects. Model files
    name these, so a changed formula needs a new name. The export traces this code.
    """
    total, sand = binder(inputs), inputs["nfa"] + inputs["rfa"]
    coarse = inputs["nca"] + inputs["rca"]
    aggregate = np.maximum(coarse + sand, 1)
    return {
        "binder": np.log(total / 400) / 0.3,
        "fly ash": inputs["fly_ash"] / total / 0.3,
        "slag": inputs["slag"] / total / 0.3,
        "silica fume": inputs["silica_fume"] / total / 0.1,
        "superplasticizer": inputs["superplasticizer"] / total / 0.015,
        "rca share": inputs["rca"] / np.maximum(coarse, 1),
        "rfa share": inputs["rfa"] / np.maximum(sand, 1),
        "sand share": (sand / aggregate - 0.4) / 0.1,
        "aggregate": np.log(aggregate / 1800) / 0.1,
    }


def _paste_terms(inputs: Inputs) -> Iterator[Term]:
    total = binder(inputs)
    ratio = inputs["water"] / total
    log_age = np.log(inputs["age_days"])
    fly_ash = inputs["fly_ash"] / total
    slag = inputs["slag"] / total
    yield Term("water/binder", np.log(ratio), FALLS, 0.2)
    for ramp in ramps(log_age, np.log([3, 7, 28]).tolist()):
        yield Term("age", ramp, RISES, 0.04)
    yield Term("wet and young", ratio * np.sqrt(28 / inputs["age_days"]), FALLS)
    yield Term("fly ash", fly_ash, FREE, 0.2)
    yield Term("fly ash squared", fly_ash * fly_ash)
    yield Term("fly ash maturity", fly_ash * np.minimum(log_age, np.log(180)), RISES)
    yield Term("slag", slag)
    yield Term("slag maturity", slag * log_age, RISES)
    yield Term("silica fume", np.minimum(inputs["silica_fume"] / total, 0.15))
    yield Term("superplasticizer", np.minimum(inputs["superplasticizer"] * 100 / total, 2))


def _aggregate_terms(inputs: Inputs) -> Iterator[Term]:
    for recycled, natural in (("rca", "nca"), ("rfa", "nfa")):
        share = inputs[recycled] / np.maximum(inputs[recycled] + inputs[natural], 1)
        yield Term(f"{recycled} share", share, FREE, 0.06)


def _derivations() -> Iterator[Derivation]:
    """The columns that are enough for `complete_mix` to fill an amount."""
    ways = [
        ("cement", (BINDER,)),
        ("water", (WATER_BINDER,)),
        ("water", (WATER_CEMENT,)),
        *(("water", (TOTAL_WATER, other)) for other in (ABSORBED_WATER, *ABSORPTION.values())),
        *((name, (share,)) for name, share in SHARE_OF_BINDER.items()),
        *((name, (share,)) for name, share in SHARE_OF_CEMENT.items()),
        *((addition.name, (BARE_SHARE[addition.name], BINDER)) for addition in ADDITIONS),
        ("superplasticizer", (BARE_SHARE["superplasticizer"],)),
    ]
    for target, sources in ways:
        yield Derivation(target, tuple(column.name for column in sources), complete_mix)


RAC = Task(
    "rac",
    "Strength of recycled-aggregate concrete from its mix (water is effective water)",
    inputs=(*AMOUNTS, age("required")),
    helpers=(*HELPERS, EARLY_STRENGTH, EARLY_AGE),
    derivations=tuple(_derivations()),
    combinations=(
        Combination(TOTAL_MASS, "kg/m3", (LIGHTWEIGHT_KG_M3, 2800), _INGREDIENTS),
        Combination("water/binder ratio", "", (0.14, 2.0), ("water",), BINDERS),
    ),
    effects=(
        Effect((*BINDERS, "water", "superplasticizer", "age_days"), _paste_terms),
        Effect(("rca", "nca", "rfa", "nfa"), _aggregate_terms),
    ),
    mix=MixIdentity(_INGREDIENTS),
    scope=Scope(is_normal_weight=True, quantities=("curing_temperature",)),
    has_mix_amounts=True,
)
