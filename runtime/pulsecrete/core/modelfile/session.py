"""The one place that imports onnxruntime and opens a session."""

import sys
from typing import TYPE_CHECKING

from pulsecrete.core.errors import ModelFileError, PulsecreteError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# onnxruntime's wheel links to MSVCP140.dll, which neither it nor Python brings.
VISUAL_CPP = (
    "Microsoft's Visual C++ Redistributable (https://aka.ms/vs/17/release/vc_redist.x64.exe)"
)


def open_session(content: bytes, name: str, threads: int = 1) -> "InferenceSession":
    """A quiet CPU session. A stated thread count also keeps it inside a container's CPU set."""
    try:
        import onnxruntime
    except ImportError as error:
        raise PulsecreteError(
            f"onnxruntime cannot be imported ({error}). {_cure(error)}"
        ) from error
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.enable_mem_reuse = False  # matching buffers up takes a tenth of one row's time
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no base class
        raise ModelFileError(f"onnxruntime cannot open {name}: {error}") from error


def _cure(error: ImportError) -> str:
    if sys.platform == "win32" and not isinstance(error, ModuleNotFoundError):
        return f"Install {VISUAL_CPP}, or its latest version."
    return (
        "Install it with `pip install onnxruntime`. "
        "It needs a 64-bit system, and has no wheel for Alpine or Android."
    )
