"""Recipes for one laboratory's own mixes, where the next mix is much like an earlier one."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import StandardScaler

from pulsecrete.core.api import Floats, InputError, cols
from pulsecrete_train.estimators.mix_columns import MixColumns
from pulsecrete_train.estimators.stored_names import stored_as
from pulsecrete_train.recipes.registry import Context, configured, recipe
from pulsecrete_train.recipes.stack import weighted_average

MOST_ROWS = 5000  # time grows with the cube of this, and memory with its square
# Each kernel's first variance and length scale: a broad trend, and a mix's near neighbours.
_KERNELS = ((1.0, 6.0), (0.1, 1.0))
_FIRST_NOISE = 0.01
_PRIOR_WEIGHT = 0.1


@stored_as("gaussian-process")
class GaussianProcess(RegressorMixin, BaseEstimator):
    """Two Matern 3/2 kernels, with a length scale per input, on the square root of strength.

    scikit-learn's would hold a rows x rows matrix for each of some thirty gradients.
    """

    def __init__(self, steps: int = 25) -> None:
        self.steps = steps

    def fit(self, inputs: Floats, measured: Floats) -> Self:
        if len(inputs) > MOST_ROWS:
            raise InputError(f"gp takes {MOST_ROWS} rows at most. Use stack for a larger table.")
        self.n_features_in_ = inputs.shape[1]
        self.inputs_ = inputs
        roots = np.sqrt(measured)
        self.centre_ = float(roots.mean())
        self.spread_ = float(roots.std()) or 1.0
        target = (roots - self.centre_) / self.spread_
        kernels = [[size, *np.full(inputs.shape[1], scale)] for size, scale in _KERNELS]
        first = np.log([*np.ravel(kernels), _FIRST_NOISE])
        ranges = np.column_stack([first - 6, first + 6])
        options = {"maxfun": self.steps}
        found = minimize(
            self._cost, first, (first, target), jac=True, bounds=ranges, options=options
        )
        self._cost(found.x, first, target)  # leaves the best point's fit in place
        return self

    def predict(self, inputs: Floats) -> Floats:
        parts = np.array_split(inputs, len(inputs) // 1024 + 1)
        return np.concatenate([self.column(part)[:, 0] for part in parts])

    def column(self, inputs: Any) -> Any:
        """Rows x 1 of strengths, for a numpy array or the export's symbol."""
        total: Any = self.centre_
        for size, *scales in self.kernels_:
            distance = self._distances(inputs, np.array(scales))
            weights = self.duals_[:, None] * size * self.spread_
            total = total + ((distance + 1) * np.exp(distance * -1)) @ weights
        root = np.maximum(total, 0)
        return root * root

    def _distances(self, inputs: Any, scales: Floats) -> Any:
        rows, known = inputs / scales, self.inputs_ / scales
        row_squares = (rows * rows) @ np.ones((len(scales), 1))  # a symbol has no sum
        squares = row_squares + (known**2).sum(axis=1) - rows @ (2 * known.T)
        return np.sqrt(3 * np.maximum(squares, 0))

    def _cost(self, logs: Floats, first: Floats, target: Floats) -> tuple[float, Floats]:
        """The negative log likelihood with a weak prior, and its gradient."""
        self.kernels_ = np.exp(logs[:-1]).reshape(len(_KERNELS), -1)
        noise = np.exp(logs[-1])
        distances = [self._distances(self.inputs_, kernel[1:]) for kernel in self.kernels_]
        decays = [
            kernel[0] * np.exp(-d) for kernel, d in zip(self.kernels_, distances, strict=True)
        ]
        parts = [(1 + d) * decay for d, decay in zip(distances, decays, strict=True)]
        factor = cho_factor(sum(parts) + noise * np.eye(len(target)), lower=True)
        self.duals_ = cho_solve(factor, target)
        inverse = np.tril(lapack.dpotri(factor[0], lower=True)[0])
        # Twice the gradient in the kernel matrix.
        by_matrix = inverse + np.tril(inverse, -1).T - np.outer(self.duals_, self.duals_)

        gradient = []
        for kernel, part, decay in zip(self.kernels_, parts, decays, strict=True):
            by_distance = 3 * by_matrix * decay
            rows = self.inputs_ / kernel[1:]
            by_scale = by_distance.sum(axis=1) @ rows**2 - (by_distance @ rows * rows).sum(axis=0)
            gradient += [np.vdot(by_matrix, part) / 2, *by_scale]
        gradient.append(np.trace(by_matrix) * noise / 2)
        cost = target @ self.duals_ / 2 + np.log(np.diag(factor[0])).sum()
        from_prior = logs - first
        return cost + _PRIOR_WEIGHT * from_prior @ from_prior, np.array(
            gradient
        ) + 2 * _PRIOR_WEIGHT * from_prior


@recipe("gp")
def gaussian_process(context: Context, **settings: Any) -> BaseEstimator:
    model = configured(GaussianProcess(), settings)
    if context.inputs is None or not context.task.has_mix_amounts:
        return context.pipeline(StandardScaler(), model)
    passed_on = tuple(column for column in context.inputs if column.name != cols.AGE)
    pipeline = replace(context, inputs=passed_on).pipeline(StandardScaler(), model)
    pipeline.steps.insert(0, ("mix", MixColumns(context.input_names())))
    return pipeline


@recipe("own-lab")
def own_laboratory(context: Context, **settings: Any) -> BaseEstimator:
    """The Gaussian process and LightGBM err in different places, so a blend beats both."""
    return weighted_average(context, **{"members": ("gp", "lightgbm"), **settings})
