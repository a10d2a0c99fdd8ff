"""Time contenders side by side."""

import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

Work = Callable[[], Any]
COMMAND = str(Path(sysconfig.get_path("scripts"), "pulsecrete"))
CHUNKS = (128, 512, 1024, 2048, 8192)
_SHORTEST_SAMPLE_S = 0.003  # short enough for some to pass with no other process cutting in


def race(contenders: Mapping[str, Work], seconds: float = 2.0) -> dict[str, float]:
    """Each contender's best time for one call, taking turns. Slow ones get a single turn."""
    best = {name: _sample(work, 1) for name, work in contenders.items()}
    deadline = time.perf_counter() + seconds
    quick = {name: work for name, work in contenders.items() if best[name] < 2 * seconds}
    while quick and time.perf_counter() < deadline:
        for name, work in quick.items():
            calls = max(1, int(_SHORTEST_SAMPLE_S / best[name]))
            best[name] = min(best[name], _sample(work, calls))
    return best


def report(work: str, times: Mapping[str, float]) -> None:
    """Each peer's time, and how many times as long as "ours" it is."""
    ours = times["ours"]
    peers = (f"{n} {t * 1e3:.4g} ms ({t / ours:.2f}x)" for n, t in times.items() if n != "ours")
    print(f"{work}: ours {ours * 1e3:.4g} ms; {'; '.join(peers)}", flush=True)


def at_best_chunk(predict: Callable[[Any], Any], rows: np.ndarray) -> Work:
    """The work of predicting all rows, in whichever chunk size is fastest on the first ones."""

    def chunked(part: np.ndarray, size: int) -> Work:
        pieces = np.split(part, range(size, len(part), size))
        return lambda: [predict(piece) for piece in pieces]

    if len(rows) <= CHUNKS[0]:
        return lambda: predict(rows)
    trials = race({str(size): chunked(rows[: CHUNKS[-1]], size) for size in CHUNKS}, 0.2)
    return chunked(rows, int(min(trials, key=trials.__getitem__)))


def in_turn(predict: Callable[[Any], Any], rows: np.ndarray) -> Work:
    """The work of predicting one row, another each time. A repeated row would flatter trees."""
    singles = cycle(np.split(rows, len(rows)))
    return lambda: predict(next(singles))


def peak_megabytes(command: Sequence[Any]) -> float:
    """Run a command under a small parent, whose own memory would count on Linux."""
    code = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", code, *command])) / 1000


def process(*command: Any) -> Work:
    return lambda: subprocess.run(command, capture_output=True, check=True)


def _sample(work: Work, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls
