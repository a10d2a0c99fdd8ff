"""Decide which libraries train on a GPU."""

import os
import shutil
import subprocess
import sys
from functools import cache

from pulsecrete.core.api import InputError
from pulsecrete_train.estimators.boosters import import_booster


@cache
def gpu_present() -> bool:
    """Whether an NVIDIA GPU is visible, asked without loading any training library."""
    program = shutil.which("nvidia-smi")
    if not program or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    listing = subprocess.run(
        [program, "-L"], capture_output=True, text=True, errors="replace", check=False
    )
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


def _xgboost_has_cuda() -> bool:
    return bool(import_booster("xgboost").build_info()["USE_CUDA"])


_CAN_USE_GPU = {"keras": _keras_sees_gpu, "xgboost": _xgboost_has_cuda}
