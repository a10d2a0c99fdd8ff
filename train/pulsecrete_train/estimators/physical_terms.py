"""The terms in which log strength is nearly linear.

They are written with numpy's elementwise functions only, so that the export can trace this very
code into the graph. Each term that holds velocity, age or water is monotone in it, and its sign
is fixed, so the whole model is monotone too.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from pulsecrete.arrays import Floats
from pulsecrete.errors import InputError
from pulsecrete.tasks import BINDERS, VELOCITY
from pulsecrete_train.estimators.stored_names import stored_as

RISES, FREE, FALLS = 1, 0, -1
Columns = Mapping[str, Any]


class Term(NamedTuple):
    """`between_studies` is the prior deviation of one study's slope from the common one.

    Terms of one name are pieces of one curve.
    """

    name: str
    values: Any
    sign: int = FREE
    between_studies: float = 0.0


def _ramps(values: Any, knots: Sequence[float]) -> Iterator[Any]:
    """The pieces of a line that bends at the knots, and runs on past both ends."""
    yield np.minimum(values, knots[0])
    for low, high in pairwise(knots):
        yield np.minimum(np.maximum(values, low), high)
    yield np.maximum(values, knots[-1])


def _upv_terms(inputs: Columns) -> Iterator[Term]:
    km_s = inputs[VELOCITY.name] / 1000
    for ramp in _ramps(km_s, (3.0, 3.5, 4.0, 4.5)):
        yield Term("velocity", ramp, RISES, 0.2)
    if "age_days" in inputs:
        # Past a year, concrete gains little, and its age mostly tells of the era's cement.
        for ramp in list(_ramps(np.log(inputs["age_days"]), np.log([28, 365]).tolist()))[:-1]:
            yield Term("age", ramp, RISES, 0.05)
    if "water_cement_ratio" in inputs:
        yield Term("water/cement", np.log(inputs["water_cement_ratio"]), FALLS, 0.2)
    if "design_strength_mpa" in inputs:
        yield Term("design strength", np.log(inputs["design_strength_mpa"]), RISES, 0.2)
    if "max_aggregate_mm" in inputs:
        yield Term("aggregate size", np.log(inputs["max_aggregate_mm"]))
    if "transmission" in inputs:
        yield Term("indirect", np.maximum(inputs["transmission"] - 1, 0))


def _rac_terms(inputs: Columns) -> Iterator[Term]:
    binder = sum((inputs[name] for name in BINDERS[1:]), start=inputs["cement"])
    ratio, log_age = inputs["water"] / binder, np.log(inputs["age_days"])
    fly_ash, slag = inputs["fly_ash"] / binder, inputs["slag"] / binder
    yield Term("water/binder", np.log(ratio), FALLS, 0.2)
    for ramp in _ramps(log_age, np.log([3, 7, 28]).tolist()):
        yield Term("age", ramp, RISES, 0.04)
    yield Term("wet and young", ratio * np.sqrt(28 / inputs["age_days"]), FALLS)
    yield Term("fly ash", fly_ash, FREE, 0.2)
    yield Term("fly ash squared", fly_ash * fly_ash)
    yield Term("fly ash maturity", fly_ash * np.minimum(log_age, np.log(180)), RISES)
    yield Term("slag", slag)
    yield Term("slag maturity", slag * log_age, RISES)
    yield Term("silica fume", np.minimum(inputs["silica_fume"] / binder, 0.15))
    yield Term("superplasticizer", np.minimum(inputs["superplasticizer"] * 100 / binder, 2))
    for name, natural in (("rca", "nca"), ("rfa", "nfa")):
        share = inputs[name] / np.maximum(inputs[name] + inputs[natural], 1)
        yield Term(f"{name} share", share, FREE, 0.06)


@stored_as("physical-terms")
class PhysicalTerms(TransformerMixin, BaseEstimator):
    """Raw inputs to terms. An unknown input takes its training median.

    Any table other than a upv or rac one gets a line per input that bends at the median.
    """

    def __init__(self, task: str = "", names: tuple[str, ...] = ()) -> None:
        self.task = task
        self.names = names

    def fit(self, features: Floats, measured: Floats | None = None) -> Self:
        self.n_features_in_ = features.shape[1]
        self.fill_ = np.ma.median(np.ma.masked_invalid(features), axis=0).filled(1.0)
        terms = self._all_terms(self._filled(features))
        self.varying_ = np.flatnonzero([np.ptp(term.values) > 1e-9 for term in terms])
        if not len(self.varying_):
            raise InputError("No input varies from row to row, so there is nothing to learn from.")
        return self

    def terms(self, filled: Sequence[Any]) -> list[Term]:
        """The terms of columns that are numpy arrays, or the export's symbols."""
        terms = self._all_terms(filled)
        return [terms[index] for index in self.varying_]

    def descriptions(self) -> list[Term]:
        """The terms, for their names, signs and priors."""
        return self.terms(self._filled(self.fill_[None]))

    def transform(self, features: Floats) -> Floats:
        with np.errstate(all="ignore"):  # on rows that the range guard refuses
            return np.column_stack([term.values for term in self.terms(self._filled(features))])

    def _filled(self, features: Floats) -> list[Floats]:
        return list(np.where(np.isnan(features), self.fill_, features).T)

    def _all_terms(self, filled: Sequence[Any]) -> list[Term]:
        inputs = dict(zip(self.names, filled, strict=True))
        if self.task in ("upv", "rac"):
            return list((_upv_terms if self.task == "upv" else _rac_terms)(inputs))
        return [
            Term(name, ramp, RISES if name == VELOCITY.name else FREE)
            for name, median in zip(self.names, self.fill_.tolist(), strict=True)
            for ramp in _ramps(inputs[name], (median,))
        ]
