"""Decide which libraries train on a GPU."""

import json
import sys
import warnings
from collections.abc import Callable
from functools import cache

from pulsecrete.core.api import InputError
from pulsecrete_train.estimators.boosters import import_booster


def gpu_present() -> bool:
    """Whether any library can use a GPU. XGBoost is asked first, as it loads far more quickly."""
    return any(_CAN_USE_GPU[library]() for library in reversed(_gpu_libraries()))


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
    check_device(device)
    if device != "gpu":
        return False
    if library not in _gpu_libraries():
        raise InputError(
            "On Windows, TensorFlow cannot use a GPU. Use --device cpu, or train under WSL 2."
        )
    if not _CAN_USE_GPU[library]():
        raise InputError(f'There is a GPU, but {library} cannot use it. Run: pip install ".[gpu]"')
    return True


def describe_placement(device: str) -> str:
    """Which libraries train where, or nothing if no GPU is in play."""
    if device != "gpu":
        return ""
    on_gpu = ", ".join(_gpu_libraries())
    return f"On the GPU: {on_gpu}. On the CPU: lightgbm, scikit-learn, kmodes."


def _gpu_libraries() -> tuple[str, ...]:
    """TensorFlow 2.10 was the last to use a GPU on Windows."""
    return ("xgboost",) if sys.platform == "win32" else ("keras", "xgboost")


def _keras_sees_gpu() -> bool:
    import keras

    if keras.backend.backend() == "jax":
        import jax

        return jax.default_backend() == "gpu"
    import tensorflow

    return bool(tensorflow.config.list_physical_devices("GPU"))


@cache
def _xgboost_sees_gpu() -> bool:
    """XGBoost lists no devices. Asked for a GPU that it lacks, it warns and uses the CPU."""
    xgboost = import_booster("xgboost")
    if not xgboost.build_info()["USE_CUDA"]:
        return False
    with warnings.catch_warnings(action="ignore"):
        booster = xgboost.train({"device": "cuda"}, xgboost.DMatrix([[0.0]], label=[0.0]), 1)
    return bool(json.loads(booster.save_config())["learner"]["generic_param"]["device"] != "cpu")


_CAN_USE_GPU: dict[str, Callable[[], bool]] = {
    "keras": _keras_sees_gpu,
    "xgboost": _xgboost_sees_gpu,
}
