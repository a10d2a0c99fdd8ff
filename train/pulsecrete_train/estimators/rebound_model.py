"""The mixed model, with equations of their own for the rows that have a rebound number."""

from typing import Any, Self

import numpy as np

from pulsecrete.core.api import RISES, Floats, InputError, Task, Term, Texts, cols
from pulsecrete_train.estimators.abilities import SiteTerm
from pulsecrete_train.estimators.mixed_model import MixedModel, site_term, weighted_sum
from pulsecrete_train.estimators.stored_names import stored_as

_OTHERS = "other inputs"
_OTHERS_BETWEEN_STUDIES = 0.4
_FEWEST_ROWS = 15
_OF_THE_PULSE = ("velocity", "indirect")  # the terms that a rebound number alone goes without


@stored_as("rebound-model")
class ReboundModel(MixedModel):
    """A rebound number lowers the other inputs' slopes, so a missing one cannot be imputed.

    The first equation is fitted to every row, and never sees a rebound number. The second has the
    task's rebound terms, and one more: the sum of the first one's terms that those do not replace.
    The third is for rows with no velocity, and is the second less the pulse's terms. With too few
    rebound numbers to fit those two, there is only the first.
    """

    alone_slopes_: dict[str, float] | None = None  # a run of version 1 or 2 has none

    @property
    def takes_rebound_alone(self) -> bool:
        return bool(self.alone_slopes_)

    def fit(self, features: Floats, measured: Floats, study: Texts | None = None) -> Self:
        super().fit(features, measured, study)
        self.centres_ = self.terms_.transform(features).mean(axis=0)
        self.rebound_slopes_: dict[str, float] = {}
        rows = ~np.isnan(features[:, self.names.index(cols.REBOUND.name)])
        if rows.sum() < _FEWEST_ROWS:
            return self
        targets = measured[rows], None if study is None else study[rows]
        terms = _varying(self._second_terms(features[rows]))
        if not any(term.name == cols.REBOUND.name for term in terms):
            return self
        self.rebound_slopes_, self.rebound_intercept_ = self._named_solution(terms, *targets)
        self.rebound_centres_ = {term.name: float(term.values.mean()) for term in terms}
        terms = _varying(self._third_terms(features[rows]))
        slopes, self.alone_intercept_ = self._named_solution(terms, *targets)
        self.alone_slopes_ = slopes if slopes[cols.REBOUND.name] else None
        return self

    def predict(self, features: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.exp(self.log_strength(features))

    def log_strength(self, features: Any) -> Any:
        first = super().log_strength(features)
        if not self.rebound_slopes_:
            return first
        terms = [self._second_term(features, name) for name in self.rebound_slopes_]
        second = weighted_sum(terms, list(self.rebound_slopes_.values())) + self.rebound_intercept_
        if self.alone_slopes_:
            third = weighted_sum(self._alone_terms(features), list(self.alone_slopes_.values()))
            lacks_velocity = np.isnan(features.T[self.names.index(cols.VELOCITY.name)])
            second = np.where(lacks_velocity, third + self.alone_intercept_, second)
        return np.where(self._lacks_rebound(features), first, second)

    def rebound_alone_terms(self, features: Any) -> list[SiteTerm]:
        """The site terms of rows with no velocity."""
        slopes = (self.alone_slopes_ or {}).values()
        return list(map(site_term, self._alone_terms(features), slopes))

    def site_terms(self, features: Any) -> list[SiteTerm]:
        """The first equation's terms, and the rebound number.

        On a row with a rebound number, a term shrinks as its slope does. One limit on the site's
        coefficient then keeps both equations monotone.
        """
        first = super().site_terms(features)
        if not self.rebound_slopes_:
            return first
        lacks_rebound = self._lacks_rebound(features)
        kept = [
            [self._share_kept(t.name, slope)] for t, slope in zip(first, self.coef_, strict=True)
        ]
        values = np.vstack([term.values for term in first]) - self.centres_[:, None]
        values = values * np.where(lacks_rebound, 1.0, kept)
        terms = [term._replace(values=values[index]) for index, term in enumerate(first)]
        rebound = self._second_term(features, cols.REBOUND.name)
        centred = np.where(
            lacks_rebound, 0.0, rebound.values - self.rebound_centres_[cols.REBOUND.name]
        )
        slope = self.rebound_slopes_[cols.REBOUND.name]
        return [*terms, site_term(rebound._replace(values=centred), slope)]

    def _share_kept(self, name: str, first_slope: float) -> float:
        """How much of a term's slope the second equation has."""
        if name not in {term.name for term in self._task_terms(self.terms_.fill_[None])}:
            return self.rebound_slopes_.get(_OTHERS, 0.0)
        second_slope = self.rebound_slopes_.get(name, 0.0)
        return 1.0 if second_slope >= first_slope else second_slope / first_slope

    def _same_terms(self, name: str, first: float, second: float) -> bool:
        rows = np.tile(self.terms_.fill_, (2, 1))
        rows[:, self.names.index(name)] = first, second
        is_alike = np.ptp(self.log_strength(rows)) == 0
        return bool(is_alike) and super()._same_terms(name, first, second)

    def _lacks_rebound(self, features: Any) -> Any:
        return np.isnan(features.T[self.names.index(cols.REBOUND.name)])

    def _named_solution(
        self, terms: list[Term], measured: Floats, study: Texts | None
    ) -> tuple[dict[str, float], float]:
        slopes, intercept = self._solve(terms, measured, study)
        return dict(zip((term.name for term in terms), slopes.tolist(), strict=True)), intercept

    def _second_term(self, features: Any, name: str) -> Term:
        return _named(self._second_terms(features), name)

    def _alone_terms(self, features: Any) -> list[Term]:
        terms = self._third_terms(features)
        return [_named(terms, name) for name in self.alone_slopes_ or ()]

    def _third_terms(self, features: Any) -> list[Term]:
        return self._second_terms(features, left_out=_OF_THE_PULSE)

    def _second_terms(self, features: Any, left_out: tuple[str, ...] = ()) -> list[Term]:
        own = [term for term in self._task_terms(features) if term.name not in left_out]
        replaced = {term.name for term in own}.union(left_out)
        first = self.terms_.terms(features)
        slopes = np.where([term.name in replaced for term in first], 0.0, self.coef_)
        return [*own, Term(_OTHERS, weighted_sum(first, slopes), RISES, _OTHERS_BETWEEN_STUDIES)]

    def _task_terms(self, features: Any) -> list[Term]:
        effect = self.task.rebound_effect
        if effect is None:
            raise InputError(f"The task {self.task.name} takes no rebound number.")
        columns = features.T
        inputs = {
            name: columns[self.names.index(name)] if name in self.names else columns[0] * np.nan
            for name in effect.inputs
        }
        return list(effect.terms(inputs))


def _varying(terms: list[Term]) -> list[Term]:
    return [term for term in terms if np.ptp(term.values) > 1e-9]


def _named(terms: list[Term], name: str) -> Term:
    for term in terms:
        if term.name == name:
            return term
    raise InputError(f"The task no longer has this run's term {name!r}. Train it again.")


def mixed_model_for(task: Task, names: tuple[str, ...]) -> MixedModel:
    """The unfitted model for these inputs."""
    uses_rebound = task.rebound_effect is not None and cols.REBOUND.name in names
    return ReboundModel(task, names) if uses_rebound else MixedModel(task, names)
