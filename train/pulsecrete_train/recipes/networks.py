"""The LWAC paper's networks."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.preprocessing import MinMaxScaler

from pulsecrete.core.api import InputError
from pulsecrete_train.compute.hardware import uses_gpu
from pulsecrete_train.estimators.clusters import ClusterLabel, RawClusterLabel
from pulsecrete_train.estimators.networks.regressor import NetworkRegressor
from pulsecrete_train.recipes.registry import Context, configured, recipe


def _network(context: Context, settings: dict[str, Any], **design: Any) -> BaseEstimator:
    model = NetworkRegressor(
        **design,
        random_state=context.seed,
        gpu=uses_gpu("keras", context.device),
        # A meta-learner's splits would magnify float32's last digit, which no export reproduces.
        precision="float64" if context.in_stack else "float32",
    )
    configured(model, settings).architecture().check()
    return context.pipeline(MinMaxScaler(), model)


@recipe("convgru")
def convgru(context: Context, **settings: Any) -> BaseEstimator:
    return _network(context, settings)


@recipe("cl-convgru")
def clustered_convgru(
    context: Context, clusters: int | str = "elbow", units: str = "raw", **settings: Any
) -> BaseEstimator:
    pipeline = _network(context, settings)
    if units == "raw":  # that step scales the inputs itself
        pipeline.steps[-2] = ("cluster", RawClusterLabel(clusters, random_state=context.seed))
    elif units == "scaled":
        pipeline.steps.insert(-1, ("cluster", ClusterLabel(clusters, random_state=context.seed)))
    else:
        raise InputError(f"units is raw or scaled, not {units!r}.")
    return pipeline


@recipe("convdense")
def convdense(context: Context, **settings: Any) -> BaseEstimator:
    return _network(context, settings, recurrent=None)


@recipe("lstm")
def lstm(context: Context, **settings: Any) -> BaseEstimator:
    return _network(context, settings, filters=0, recurrent="lstm")


@recipe("fcnn")
def fcnn(context: Context, **settings: Any) -> BaseEstimator:
    return _network(context, settings, filters=0, recurrent=None)
