"""`tuned-convgru`: the LWAC paper's layers, trained for unseen studies."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin, clone

from pulsecrete.core.api import Column, Floats, Task, Texts, cols, needing_main_test
from pulsecrete_train.estimators.levelling import level_studies
from pulsecrete_train.estimators.stored_names import stored_as
from pulsecrete_train.recipes.networks import convgru
from pulsecrete_train.recipes.registry import Context, configured, recipe

# One pass, as every row of the drawn table is new.
_NETWORK = {"learning_rate": 0.002, "epochs": 1, "final_epochs": 0, "batch_size": 64, "penalty": 0}
_DRAWING = ("draws", "jitter", "blanking", "departure_share")


@stored_as("logarithms")
class Logarithms(TransformerMixin, BaseEstimator):
    """The inputs, with those at the `logged` positions in logarithms."""

    def __init__(self, logged: tuple[int, ...] = ()) -> None:
        self.logged = logged

    def fit(self, features: Floats, measured: Floats | None = None) -> Self:
        self.n_features_in_ = features.shape[1]
        return self

    def columns(self, features: Any) -> list[Any]:
        """The columns for rows x inputs, which is a numpy array or the export's symbol."""
        columns = [features.T[index] for index in range(self.n_features_in_)]
        for index in self.logged:
            columns[index] = np.log(np.where(columns[index] > 0, columns[index], np.nan))
        return columns

    def transform(self, features: Floats) -> Floats:
        return np.column_stack(self.columns(features))


@stored_as("on-drawn-rows")
@dataclass(eq=False, repr=False)
class OnDrawnRows(RegressorMixin, BaseEstimator):
    """Fits `model` to log strength, on `draws` rows that are drawn from the table and varied.

    A study is drawn by the root of its size. Each number is jittered by `jitter` of its spread, and
    an optional input is blanked with the chance `blanking`, so that no laboratory can be known by
    its inputs. The target is the mixed model's log strength for the varied row, plus
    `departure_share` of the original row's departure from its study's level.
    """

    __metadata_request__fit: ClassVar = {"study": True}

    task: Task
    names: tuple[str, ...]
    model: BaseEstimator
    draws: int = 100_000
    jitter: float = 0.5
    blanking: float = 0.3
    departure_share: float = 0.4
    random_state: int = 0

    def fit(self, features: Floats, measured: Floats, study: Texts | None = None) -> Self:
        self.n_features_in_ = features.shape[1]
        levelled = level_studies(self.task, self.names, features, measured, study)
        random = np.random.default_rng(self.random_state)
        rows = random.choice(len(measured), self.draws, p=levelled.weights / len(measured))
        varied = self._varied(features[rows], random)
        trend = np.log(levelled.trend.predict(varied))
        target = trend + self.departure_share * levelled.departures[rows]
        self.model_ = clone(self.model).fit(varied, target)
        return self

    def predict(self, features: Floats) -> Floats:
        return np.exp(self.model_.predict(features))

    def _varied(self, features: Floats, random: np.random.Generator) -> Floats:
        columns = _columns(self.task)
        varied = features.copy()
        for values, name in zip(varied.T, self.names, strict=True):
            if columns[name].is_number and not np.isnan(values).all():
                values[:] = self._jittered(values, _is_logged(columns[name]), random)
            if columns[name].empty == "unknown":
                values[random.random(len(values)) < self.blanking] = np.nan
        return varied

    def _jittered(self, values: Floats, in_logs: bool, random: np.random.Generator) -> Floats:
        """They stay within the range of the values."""
        scaled = np.log(values) if in_logs else values
        moved = scaled + random.normal(0, self.jitter * np.nanstd(scaled), len(values))
        return np.clip(np.exp(moved) if in_logs else moved, np.nanmin(values), np.nanmax(values))


def _columns(task: Task) -> dict[str, Column]:
    """The task's inputs by name. The network always needs a velocity, so that is not optional."""
    return {column.name: column for column in needing_main_test(task).inputs}


def _is_logged(column: Column) -> bool:
    """An optional quantity or an age, which is above zero and may span several powers of ten."""
    return column.limits[0] > 0 and (column.empty == "unknown" or column.name == cols.AGE)


@recipe("tuned-convgru")
def tuned_convgru(context: Context, **settings: Any) -> BaseEstimator:
    """A setting is one of `OnDrawnRows`, or else one of the network's."""
    names = context.input_names()
    drawing = {key: settings.pop(key) for key in _DRAWING if key in settings}
    pipeline = convgru(context, **_NETWORK | settings)
    columns = _columns(context.task)
    logged = [index for index, name in enumerate(names) if _is_logged(columns[name])]
    pipeline.steps.insert(0, ("logs", Logarithms(tuple(logged))))
    return configured(
        OnDrawnRows(context.task, names, pipeline, random_state=context.seed), drawing
    )
