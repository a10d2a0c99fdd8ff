"""Send each row's study and mix to the estimators that ask, however deep in a stack they are.

An estimator asks through scikit-learn's metadata routing: its `fit` takes `study` or `mix`, and its
class has, for instance, `__metadata_request__fit = {"study": True}`.
"""

from typing import Any

import sklearn
from sklearn.base import BaseEstimator
from sklearn.utils.metadata_routing import get_routing_for_object

from pulsecrete.core.api import Floats
from pulsecrete_train.data.mixes import mixes
from pulsecrete_train.data.samples import Samples


def groups_of(samples: Samples) -> dict[str, Any]:
    return {"study": samples.study, "mix": mixes(samples)}


def fit_with_groups(
    estimator: BaseEstimator, features: Floats, measured: Floats, groups: dict[str, Any]
) -> BaseEstimator:
    with sklearn.config_context(enable_metadata_routing=True):
        # scikit-learn refuses metadata that no one asks for.
        wanted = get_routing_for_object(estimator).consumes("fit", groups)
        return estimator.fit(features, measured, **{name: groups[name] for name in wanted})
