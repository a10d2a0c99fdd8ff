"""The queue in which networks wait to train together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pulsecrete_train.estimators.networks.jobs import MOST_TOGETHER, TrainedNetwork, TrainingJob

_Waiting = list[tuple[TrainingJob, Callable[[TrainedNetwork], None]]]
_WAITING: ContextVar[_Waiting | None] = ContextVar("waiting", default=None)


@contextmanager
def training_together() -> Iterator[None]:
    """Defer each network's training to the end of the block, or to the first `predict`.

    Each gets the very weights that it would get alone.
    """
    token = _WAITING.set([])
    try:
        yield
        train_waiting()
    finally:
        _WAITING.reset(token)


def submit(job: TrainingJob, keep: Callable[[TrainedNetwork], None]) -> None:
    """Train now, or within `training_together` later, and hand the result to `keep`."""
    waiting = _WAITING.get()
    if waiting is None:
        _train([(job, keep)])
    else:
        waiting.append((job, keep))


def train_waiting() -> None:
    if waiting := _WAITING.get():
        _train(waiting)
        waiting.clear()


def _train(waiting: _Waiting) -> None:
    from pulsecrete_train.estimators.networks.loop import train_networks  # imports Keras

    for config in dict.fromkeys(job.config for job, _ in waiting):
        alike = [pair for pair in waiting if pair[0].config == config]
        for start in range(0, len(alike), MOST_TOGETHER):
            jobs, keeps = zip(*alike[start : start + MOST_TOGETHER], strict=True)
            for keep, trained in zip(keeps, train_networks(jobs), strict=True):
                keep(trained)
