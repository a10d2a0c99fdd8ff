"""Raw inputs to the terms in which log strength is nearly linear."""

from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer

from pulsecrete.core.api import FREE, RISES, Effect, Floats, InputError, Task, Term, ramps
from pulsecrete_train.estimators.encoder import NOTHING_VARIES
from pulsecrete_train.estimators.stored_names import stored_as


@stored_as("physical-terms")
class PhysicalTerms(TransformerMixin, BaseEstimator):
    """The task's effects, and for each input that none covers, a line that bends at its median.

    A category that none covers gets a term for each level.
    An unknown input takes its training median. Terms that never vary are dropped.
    """

    def __init__(self, task: Task, names: tuple[str, ...]) -> None:
        self.task = task
        self.names = names

    def fit(self, features: Floats, measured: Floats | None = None) -> Self:
        self.n_features_in_ = features.shape[1]
        medians = SimpleImputer(strategy="median").fit(features).statistics_
        # In one fold, an input may never be given. Its filler needs a logarithm.
        self.fill_ = np.nan_to_num(medians, nan=1.0)
        terms = self._all_terms(features)
        self.term_names_ = self.all_term_names()
        self.varying_ = np.flatnonzero([np.ptp(term.values) > 1e-9 for term in terms])
        if not len(self.varying_):
            raise InputError(NOTHING_VARIES)
        return self

    def terms(self, features: Any) -> list[Term]:
        """The terms of rows x inputs, which is a numpy array or the export's symbol."""
        with np.errstate(all="ignore"):  # on rows that the guard refuses
            terms = self._all_terms(features)
        # A run stores coefficients by position, and its task's code may have changed since.
        if [term.name for term in terms] != self.term_names_:
            raise InputError(
                f"The terms of the task {self.task.name} have changed since this run was made. "
                "Train it again."
            )
        return [terms[index] for index in self.varying_]

    def descriptions(self) -> list[Term]:
        """The terms, for their names, signs and priors."""
        return self.terms(self.fill_[None])

    def all_term_names(self) -> list[str]:
        """The names of the terms that the task gives now, whether they vary or not."""
        return [term.name for term in self._all_terms(self.fill_[None])]

    def transform(self, features: Floats) -> Floats:
        return np.column_stack([term.values for term in self.terms(features)])

    def _all_terms(self, features: Any) -> list[Term]:
        columns = features.T
        filled = np.where(np.isnan(columns), self.fill_[:, None], columns)
        inputs = {name: filled[index] for index, name in enumerate(self.names)}

        categories = {column.name: len(column.categories) for column in self.task.inputs}
        rising = [test.column.name for test in self.task.indirect_tests]
        terms: list[Term] = []
        covered: set[str] = set()
        for effect in self.task.effects:
            if _is_complete(effect, self.names):
                terms += effect.terms(inputs)
                covered.update(effect.inputs)
            elif _has_no_terms(effect):
                covered.update(effect.inputs)
        for name, median in zip(self.names, self.fill_.tolist(), strict=True):
            if name in covered:
                continue
            if count := categories.get(name):
                terms += _levels(name, inputs[name], count)
            else:
                terms += _bent_line(name, inputs[name], median, RISES if name in rising else FREE)
        return terms


def _is_complete(effect: Effect, names: Collection[str]) -> bool:
    return all(name in names for name in effect.inputs)


def _has_no_terms(effect: Effect) -> bool:
    """An input with no effect counts as covered, even if the effect's other inputs are absent."""
    return not list(effect.terms(dict.fromkeys(effect.inputs, np.ones(1))))


def _levels(name: str, codes: Any, count: int) -> Sequence[Term]:
    """For each category, 1 where the code is its own and 0 at any other."""
    peaks = (np.minimum(codes - (code - 1), codes * -1 + (code + 1)) for code in range(count))
    return [Term(f"{name} {code}", np.maximum(peak, 0)) for code, peak in enumerate(peaks)]


def _bent_line(name: str, values: Any, median: float, sign: int) -> Sequence[Term]:
    return [Term(name, ramp, sign) for ramp in ramps(values, [median])]
