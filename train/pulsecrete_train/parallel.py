"""Run independent fits through joblib, with progress."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

Result = TypeVar("Result")


def fan_out(
    work: Callable[..., Result], calls: Sequence[tuple[Any, ...]], jobs: int, label: str | None
) -> list[Result]:
    """`work(*call)` for each call, in order. `jobs` is -1 for all cores; no label, no progress."""
    results = Parallel(jobs, return_as="generator", batch_size=1)(
        delayed(work)(*call) for call in calls
    )
    # In a log file each update is kept, so they come less often there.
    interval = 0.1 if sys.stderr.isatty() else 10
    return list(
        tqdm(results, label, len(calls), mininterval=interval, unit="fit", disable=not label)
    )
