"""The step that turns raw inputs into complete numbers."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder

from pulsecrete.core.api import Floats, InputError, Ints
from pulsecrete_train.estimators.stored_names import stored_as

NOTHING_VARIES = "No input varies from row to row, so there is nothing to learn from."


@stored_as("encoder")
class Encoder(TransformerMixin, BaseEstimator):
    """Raw inputs as complete numbers: the numeric columns, then levels, then gap flags.

    A gap takes the training median, or the commonest category, and a column that had gaps in
    training gets a flag. A category gets one column per level but the first. Constants are dropped.
    """

    def __init__(self, categorical: tuple[int, ...] = ()) -> None:
        self.categorical = categorical

    def fit(self, features: Floats, measured: Floats | None = None) -> Self:
        self.n_features_in_ = features.shape[1]
        missing = np.isnan(features)
        seen = [np.unique(column[~np.isnan(column)]) for column in features.T]
        varying = [index for index, values in enumerate(seen) if len(values) > 1]
        if not varying:
            raise InputError(NOTHING_VARIES)
        self.numbers_ = [index for index in varying if index not in self.categorical]
        self.levels_ = {index: seen[index][1:] for index in varying if index in self.categorical}
        self.gaps_ = np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)).tolist()

        one_hot = OneHotEncoder(
            categories=list(self.levels_.values()), handle_unknown="ignore", sparse_output=False
        )
        levels = Pipeline([("fill", SimpleImputer(strategy="most_frequent")), ("split", one_hot)])
        self.columns_ = ColumnTransformer(
            [
                ("numbers", SimpleImputer(strategy="median"), self.numbers_),
                ("levels", levels, list(self.levels_)),
                ("gaps", MissingIndicator(features="all"), self.gaps_),
            ]
        ).fit(features)
        return self

    def transform(self, features: Floats) -> Floats:
        # The last digit of a scaler's sums depends on the memory order, and trees magnify it.
        return np.ascontiguousarray(self.columns_.transform(features))

    def fill_values(self) -> Floats:
        """What a gap in each input takes. It is zero for an input that is dropped."""
        fitted = self.columns_.named_transformers_
        values = np.zeros(self.n_features_in_)
        if self.numbers_:
            values[self.numbers_] = fitted["numbers"].statistics_
        if self.levels_:
            values[list(self.levels_)] = fitted["levels"]["fill"].statistics_
        return values

    def level_sources(self) -> list[int]:
        """For each level's column, the input that it comes from."""
        return [index for index, codes in self.levels_.items() for _ in codes]

    def sources(self) -> Ints:
        """For each output column, the input that it comes from."""
        return np.array([*self.numbers_, *self.level_sources(), *self.gaps_])
