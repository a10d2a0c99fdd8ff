"""Decide which libraries train on a GPU.

XGBoost and TensorFlow both go on with the CPU if they cannot use the GPU. So each of their
estimators also checks where it trained, in whichever process that was, and stops if it fell back.
"""

import sys
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
from sklearn.base import BaseEstimator

from pulsecrete.commands.api import install_advice
from pulsecrete.core.api import InputError
from pulsecrete_train.estimators.boosters import XGBoostModel, new_xgboost
from pulsecrete_train.estimators.networks.regressor import NetworkRegressor
from pulsecrete_train.estimators.parts import parts_of


def gpu_present() -> bool:
    """Whether any library can use a GPU. XGBoost is asked first, as it loads far more quickly."""
    return any(sees_gpu() for sees_gpu in _SEES_GPU.values())


def check_device(device: str) -> None:
    """Stop if a GPU is asked for and there is none."""
    if device not in ("auto", "cpu", "gpu"):
        raise InputError(f"The device is auto, cpu or gpu, not {device!r}.")
    if device == "gpu" and not gpu_present():
        raise InputError(
            "--device gpu was asked for, but no NVIDIA GPU is visible. Use --device cpu or auto."
        )


def uses_gpu(library: str, device: str) -> bool:
    """Whether "keras" or "xgboost" trains on the GPU under this device setting.

    `auto` is the CPU. A step of these networks, or a tree on a few thousand rows, is so little work
    that a GPU spends longer on starting its kernels.
    """
    if device != "gpu":
        return False
    if library == "keras" and sys.platform == "win32":
        raise InputError(
            "On Windows, TensorFlow cannot use a GPU. Use --device cpu, or train under WSL 2."
        )
    if not _SEES_GPU[library]():
        raise InputError(f"There is a GPU, but {library} cannot use it. {install_advice('gpu')}")
    return True


def xgboost_device(device: str) -> str:
    """XGBoost's own name for where it trains under this device setting."""
    return "cuda" if uses_gpu("xgboost", device) else "cpu"


def describe_placement(unfitted: Iterable[BaseEstimator]) -> str:
    """Where these estimators trained. It holds once their fits have ended without an error."""
    on_gpu = set()
    for estimator in unfitted:
        if any(network.gpu for network in parts_of(estimator, NetworkRegressor)):
            on_gpu.add("keras")
        if any(vars(model)["device"] != "cpu" for model in parts_of(estimator, XGBoostModel)):
            on_gpu.add("xgboost")
    if not on_gpu:
        return "The GPU was not used: only networks and XGBoost can train on one."
    return f"On the GPU: {', '.join(sorted(on_gpu))}. Anything else trained on the CPU."


def _keras_sees_gpu() -> bool:
    import keras

    if keras.backend.backend() == "jax":
        import jax

        return jax.default_backend() == "gpu"
    import tensorflow

    return bool(tensorflow.config.list_physical_devices("GPU"))


@cache
def _xgboost_sees_gpu() -> bool:
    """XGBoost lists no devices, so it is given one row to fit."""
    probe = new_xgboost(device="cuda", n_estimators=1)
    try:
        probe.fit(np.zeros((1, 1)), np.ones(1))
    except InputError:
        return False
    return True


_SEES_GPU: dict[str, Callable[[], bool]] = {"xgboost": _xgboost_sees_gpu, "keras": _keras_sees_gpu}
