"""The step before a meta-learner."""

from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from pulsecrete.core.api import Floats, Ints, Texts
from pulsecrete_train.estimators.stored_names import stored_as


@stored_as("single-precision")
class SinglePrecision(TransformerMixin, BaseEstimator):
    """Round a stack's member predictions to float32, as ONNX's tree operator does.

    The meta-learner then sees the same numbers in the original and in the export. A scikit-learn
    forest rounds its inputs in this way anyhow.
    """

    # StackingRegressor hands its members' metadata to the meta-learner too, which must accept it.
    __metadata_request__fit: ClassVar = {"study": True, "mix": True}

    def fit(
        self,
        predictions: Floats,
        measured: Floats | None = None,
        study: Texts | None = None,
        mix: Ints | None = None,
    ) -> Self:
        self.n_features_in_ = predictions.shape[1]
        return self

    def transform(self, predictions: Floats) -> Floats:
        return predictions.astype(np.float32).astype(np.float64)
