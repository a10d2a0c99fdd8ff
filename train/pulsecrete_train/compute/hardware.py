"""Decide which libraries train on a GPU."""

import json
import os
import shutil
import subprocess
import warnings
from functools import cache

import numpy as np

from pulsecrete.errors import InputError

_INSTALL = 'pip install ".[gpu]"'


@cache
def gpu_present() -> bool:
    """Whether an NVIDIA GPU is visible, asked without loading any training library."""
    program = shutil.which("nvidia-smi")
    if not program or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    listing = subprocess.run([program, "-L"], capture_output=True, text=True, check=False)
    return listing.returncode == 0 and "GPU" in listing.stdout


def check_device(device: str) -> None:
    """Stop if a GPU is asked for and there is none."""
    if device not in ("auto", "cpu", "gpu"):
        raise InputError(f"The device is auto, cpu or gpu, not {device!r}.")
    if device == "gpu" and not gpu_present():
        raise InputError(
            "--device gpu was asked for, but no NVIDIA GPU is visible (nvidia-smi lists none). "
            "Use --device cpu or auto."
        )


def uses_gpu(library: str, device: str) -> bool:
    """Whether "keras", "xgboost" or "lightgbm" trains on the GPU under this device setting."""
    check_device(device)
    if device == "cpu" or not gpu_present():
        return False
    able = _PROBES[library]()
    # LightGBM's usual wheel has no CUDA support, so it may stay on the CPU.
    if device == "gpu" and not able and library != "lightgbm":
        raise InputError(f"There is a GPU, but {library} cannot use it. Run: {_INSTALL}")
    return able


def describe_placement(device: str) -> str:
    """Which libraries train where, or nothing if no GPU is in play."""
    if device == "cpu" or not gpu_present():
        return ""
    on_gpu = [library for library, able in _PROBES.items() if able()]
    on_cpu = [library for library in _PROBES if library not in on_gpu]
    return (
        f"On the GPU: {', '.join(on_gpu) or 'nothing'}. "
        f"On the CPU: {', '.join([*on_cpu, 'scikit-learn', 'kmodes'])}."
    )


@cache
def _keras_sees_gpu() -> bool:
    import keras

    if keras.backend.backend() == "jax":
        import jax

        return jax.default_backend() == "gpu"
    import tensorflow

    return bool(tensorflow.config.list_physical_devices("GPU"))


@cache
def _xgboost_sees_gpu() -> bool:
    import xgboost

    with warnings.catch_warnings(action="ignore"):  # it falls back to the CPU with a warning
        try:
            booster = xgboost.train({"device": "cuda"}, xgboost.DMatrix(np.eye(2), [0, 1]), 1)
        except xgboost.core.XGBoostError:
            return False
    return json.loads(booster.save_config())["learner"]["generic_param"]["device"] != "cpu"


@cache
def _lightgbm_sees_gpu() -> bool:
    import lightgbm

    try:
        lightgbm.train({"device": "cuda", "verbose": -1}, lightgbm.Dataset(np.eye(2), [0, 1]), 1)
    except lightgbm.basic.LightGBMError:
        return False
    return True


_PROBES = {"keras": _keras_sees_gpu, "xgboost": _xgboost_sees_gpu, "lightgbm": _lightgbm_sees_gpu}
