"""Run independent fits through joblib, with progress."""

import ctypes
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from pulsecrete.core.api import InputError

Result = TypeVar("Result")

# joblib takes TensorFlow's import for a leak, and renews the worker once. No work is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


def run_in_parallel(
    fits: Sequence[Callable[[], Result]], jobs: int, label: str | None
) -> Iterator[Result]:
    """The result of each fit, in order. `jobs` is -1 for all cores; no label, no progress."""
    if not fits:
        return
    with _ignoring_interrupts():
        results = Parallel(jobs, return_as="generator", batch_size=1)(
            delayed(fit)() for fit in fits
        )
    # In a log file each update is kept, so they come less often there.
    interval = 0.1 if sys.stderr.isatty() else 10
    yield from tqdm(results, label, len(fits), mininterval=interval, unit="fit", disable=not label)


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """Workers that start meanwhile inherit this. Their parent stops them, with no tracebacks."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    _ignore_on_windows(True)
    try:
        yield
    finally:
        _ignore_on_windows(False)
        signal.signal(signal.SIGINT, previous)


def _ignore_on_windows(ignore: bool) -> None:
    """There, a new process inherits this setting of the console, and no signal's handler."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, ignore)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Send the fits to the Dask scheduler at this address, if one is given."""
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. Run: pip install "dask[distributed]"') from None
    with Client(scheduler), parallel_config("dask"):
        yield
