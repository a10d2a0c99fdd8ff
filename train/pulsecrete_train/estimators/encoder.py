"""Steps that stand before a model in a pipeline."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from pulsecrete.arrays import Floats, Ints
from pulsecrete.errors import InputError
from pulsecrete_train.estimators.stored_names import stored_as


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
        self.fill_ = np.zeros(self.n_features_in_)
        numbers, levels, gaps = [], [], []
        for index, column in enumerate(features.T):
            known = column[~np.isnan(column)]
            values, counts = np.unique(known, return_counts=True)
            if not len(known):
                continue
            if len(known) < len(column):
                gaps.append(index)
            if index in self.categorical:
                self.fill_[index] = values[counts.argmax()]
                levels += [(index, code) for code in values[1:]]
            else:
                self.fill_[index] = np.median(known)
                numbers += [index] * (len(values) > 1)
        if not numbers and not levels:
            raise InputError("No input varies from row to row, so there is nothing to learn from.")
        self.numbers_ = np.array(numbers, dtype=np.int64)
        self.level_columns_ = np.array([index for index, _ in levels], dtype=np.int64)
        self.level_codes_ = np.array([code for _, code in levels], dtype=float)
        self.gaps_ = np.array(gaps, dtype=np.int64)
        return self

    def sources(self) -> Ints:
        """For each output column, the input that it comes from."""
        return np.concatenate([self.numbers_, self.level_columns_, self.gaps_])

    def transform(self, features: Floats) -> Floats:
        missing = np.isnan(features)
        filled = np.where(missing, self.fill_, features)
        levels = filled[:, self.level_columns_] == self.level_codes_
        return np.hstack([filled[:, self.numbers_], levels, missing[:, self.gaps_]])
