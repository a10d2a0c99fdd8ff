"""The step that adds a mix's usual sums and ratios to its amounts."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from pulsecrete.core.api import Floats, binder, cols
from pulsecrete_train.estimators.stored_names import stored_as

_LEAST_LOGGED = 0.01


@stored_as("mix-columns")
class MixColumns(TransformerMixin, BaseEstimator):
    """The inputs but age, followed by age in logarithms and by the mix's sums and ratios."""

    def __init__(self, names: tuple[str, ...] = ()) -> None:
        self.names = names

    def fit(self, features: Floats, measured: Floats | None = None) -> Self:
        self.n_features_in_ = features.shape[1]
        return self

    def columns(self, features: Any) -> list[Any]:
        """The columns for rows x inputs, which is a numpy array or the export's symbol."""
        mix = {name: features.T[index] for index, name in enumerate(self.names)}
        total_binder = np.maximum(binder(mix), 1)
        coarse = np.maximum(mix["nca"] + mix["rca"], 1)
        return [
            *(values for name, values in mix.items() if name != cols.AGE),
            np.log(np.maximum(mix[cols.AGE], _LEAST_LOGGED)),
            np.log(np.maximum(mix["water"] / total_binder, _LEAST_LOGGED)),
            total_binder,
            coarse,
            mix["rca"] / coarse,
        ]

    def transform(self, features: Floats) -> Floats:
        return np.column_stack(self.columns(features))
