"""`rac`: strength from the mix of a recycled-aggregate concrete."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pulsecrete.tasks.columns import age, amount
from pulsecrete.tasks.task import Combination, Mix, Task
from pulsecrete.tasks.terms import FALLS, FREE, RISES, Effect, Inputs, Term, ramps

_AMOUNTS = (
    amount(
        "cement", "cement", (50, 1200), "required", "opc, portland cement, ordinary portland cement"
    ),
    amount(
        "water",
        "effective water, without what the aggregate absorbs",
        (50, 400),
        "required",
        "effective water, eff water, free water",
    ),
    amount(
        "nca",
        "natural coarse aggregate",
        (0, 2000),
        "required",
        "natural coarse aggregate, natural coarse, coarse aggregate, gravel",
    ),
    amount(
        "rca",
        "recycled coarse aggregate",
        (0, 2000),
        "required",
        "recycled coarse aggregate, recycled coarse, recycled concrete aggregate",
    ),
    amount(
        "nfa",
        "natural fine aggregate",
        (0, 2000),
        "required",
        "natural fine aggregate, natural fine, fine aggregate, sand, natural sand, fa",
    ),
    amount(
        "rfa",
        "recycled fine aggregate",
        (0, 2000),
        "none",
        "recycled fine aggregate, recycled fine, recycled sand",
    ),
    amount(
        "fly_ash", "fly ash", (0, 600), "none", "pfa, fa, pulverised fuel ash, pulverized fuel ash"
    ),
    amount("silica_fume", "silica fume", (0, 300), "none", "sf, microsilica"),
    amount(
        "slag",
        "ground blast-furnace slag",
        (0, 600),
        "none",
        "ggbs, ggbfs, gbfs, bfs, blast furnace slag, ground granulated blast furnace slag",
    ),
    amount(
        "superplasticizer",
        "superplasticizer",
        (0, 60),
        "none",
        "sp, superplasticiser, hrwr, hrwra, high range water reducer",
    ),
)
BINDERS = ("cement", "fly_ash", "silica_fume", "slag")
_INGREDIENTS = tuple(column.name for column in _AMOUNTS)


def binder(inputs: Inputs) -> Any:
    """Cement and all that stands in for it."""
    return sum((inputs[name] for name in BINDERS[1:]), start=inputs["cement"])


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


RAC = Task(
    "rac",
    "Strength of recycled-aggregate concrete from its mix (water is effective water)",
    inputs=(*_AMOUNTS, age("required")),
    combinations=(
        Combination("total mass", "kg/m3", (1900, 2800), _INGREDIENTS),
        Combination("water/binder ratio", "", (0.14, 2.0), ("water",), BINDERS),
    ),
    effects=(
        Effect((*BINDERS, "water", "superplasticizer", "age_days"), _paste_terms),
        Effect(("rca", "nca", "rfa", "nfa"), _aggregate_terms),
    ),
    mix=Mix(_INGREDIENTS),
)
