"""K-prototypes clusters of the inputs, as one more input."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from kmodes.kprototypes import KPrototypes
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import MinMaxScaler

from pulsecrete.core.api import Flags, Floats, InputError, Ints
from pulsecrete_train.estimators.stored_names import stored_as

MOST_CLUSTERS = 7
_STARTS = 3


@stored_as("cluster-label")
@dataclass(eq=False, repr=False)
class ClusterLabel(TransformerMixin, BaseEstimator):
    """Append each row's cluster, scaled to 0..1, to min-max scaled inputs.

    Columns with two values are the categorical ones. A value between them counts as the nearer,
    where kmodes would silently code it as unseen. `clusters` is a number, or "elbow".
    kmodes visits rows one by one in Python, so it is fitted to `most_rows` of them.
    """

    clusters: int | str = "elbow"
    most_rows: int = 640
    random_state: int = 0

    def fit(self, inputs: Floats, measured: Floats | None = None) -> Self:
        scaled = self.scaled(inputs)
        self.n_features_in_ = scaled.shape[1]
        self.categorical_: Flags = np.array([len(np.unique(column)) == 2 for column in scaled.T])
        if self.clusters == "elbow":
            models = self._candidates(scaled)
            self.costs_ = np.array([model.cost_ for model in models], dtype=float)
            model = models[elbow(self.costs_)]
        elif isinstance(self.clusters, int) and self.clusters > 1:
            model = self.prototypes(scaled, self.clusters)
        else:
            raise InputError(f"clusters is elbow, or a number from 2, not {self.clusters!r}.")
        # kmodes returns the numeric columns first, whatever the order that it was given.
        kinds = self._padded_kinds()
        centres = np.empty((len(model.cluster_centroids_), len(kinds)))
        centres[:, np.argsort(kinds, kind="stable")] = model.cluster_centroids_
        self.centres_ = centres[:, :-2] / self._units()
        self.column_weights_ = np.where(self.categorical_, model.gamma, self._units() ** 2)
        return self

    def scaled(self, inputs: Floats) -> Floats:
        return inputs

    def _units(self) -> Floats:
        """The length of each scaled column, in the units in which distances are measured."""
        return np.ones(self.n_features_in_)

    def labels(self, inputs: Floats) -> Ints:
        """What kmodes's `predict` gives, for all rows at once."""
        snapped = self._snapped(self.scaled(inputs))
        costs = [((snapped - c) ** 2 * self.column_weights_).sum(axis=1) for c in self.centres_]
        return np.argmin(costs, axis=0)

    @property
    def label_scale(self) -> float:
        return 1 / max(len(self.centres_) - 1, 1)

    def transform(self, inputs: Floats) -> Floats:
        return np.column_stack([self.scaled(inputs), self.labels(inputs) * self.label_scale])

    def kmodes_input(self, scaled: Floats) -> dict[str, Any]:
        """The arguments of kmodes's `fit` and `predict`. It insists on a column of each kind."""
        padded = np.pad(self._snapped(scaled) * self._units(), ((0, 0), (0, 2)))
        return {"X": padded, "categorical": np.flatnonzero(self._padded_kinds()).tolist()}

    def prototypes(self, scaled: Floats, clusters: int) -> KPrototypes:
        """The kmodes model."""
        rows = np.random.default_rng(self.random_state).permutation(scaled)[: self.most_rows]
        numeric = (rows * self._units())[:, ~self.categorical_]
        # kmodes's own default, which the constant padding would lower.
        gamma = 0.5 * numeric.std(axis=0).mean() if numeric.size else 1.0
        model = KPrototypes(clusters, n_init=_STARTS, gamma=gamma, random_state=self.random_state)
        try:
            return model.fit(**self.kmodes_input(rows))
        except (ValueError, AssertionError) as error:
            raise InputError(
                f"K-prototypes cannot form {clusters} clusters from these rows. Ask for fewer."
            ) from error

    def _candidates(self, scaled: Floats) -> list[KPrototypes]:
        models = [self.prototypes(scaled, 1)]
        for clusters in range(2, MOST_CLUSTERS + 1):
            try:
                models.append(self.prototypes(scaled, clusters))
            except InputError:
                break
        return models

    def _padded_kinds(self) -> Flags:
        """Which of kmodes's columns are categorical: ours, then one constant of each kind."""
        return np.append(self.categorical_, [False, True])

    def _snapped(self, scaled: Floats) -> Floats:
        return np.where(self.categorical_, scaled > 0.5, scaled)


@stored_as("raw-cluster-label")
class RawClusterLabel(ClusterLabel):
    """Takes unscaled inputs and clusters them in their own units, as the LWAC paper does.

    It gives them min-max scaled, with the label.
    """

    def fit(self, inputs: Floats, measured: Floats | None = None) -> Self:
        self.scaler_ = MinMaxScaler().fit(inputs)
        return super().fit(inputs)

    def scaled(self, inputs: Floats) -> Floats:
        return self.scaler_.transform(inputs)

    def _units(self) -> Floats:
        return np.where(self.categorical_, 1.0, 1 / self.scaler_.scale_)


def elbow(costs: Floats) -> int:
    """The position of the cost that lies furthest below the line from the first to the last."""
    if len(costs) < 3:
        return len(costs) - 1
    below = np.linspace(costs[0], costs[-1], len(costs)) - costs
    return 1 + int(below[1:-1].argmax())
