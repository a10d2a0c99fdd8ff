"""Send each row's study to the estimators that ask for it, however deep in a stack they are.

An estimator asks through scikit-learn's metadata routing: its `fit` takes `study`, and its class
has `__metadata_request__fit = {"study": True}`.
"""

import sklearn
from sklearn.base import BaseEstimator
from sklearn.utils.metadata_routing import get_routing_for_object

from pulsecrete.arrays import Floats, Texts


def fit_with_studies(
    estimator: BaseEstimator, features: Floats, measured: Floats, study: Texts
) -> BaseEstimator:
    with sklearn.config_context(enable_metadata_routing=True):
        # scikit-learn refuses metadata that no one asks for.
        if get_routing_for_object(estimator).consumes("fit", ["study"]):
            return estimator.fit(features, measured, study=study)
        return estimator.fit(features, measured)
