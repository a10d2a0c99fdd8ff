"""What a network is to learn, and the queue in which several wait to learn together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from pulsecrete.core.api import Floats, Ints
from pulsecrete_train.estimators.networks.design import Architecture

MOST_TOGETHER = 10


class Stage(NamedTuple):
    """Train on some rows until the loss on the watched rows stops falling."""

    rows: Ints
    watched: Ints
    epochs: int
    patience: int
    min_delta: float


class Method(NamedTuple):
    """Networks of one method can train in one compiled program."""

    design: Architecture
    width: int
    learning_rate: float
    beta_1: float
    beta_2: float
    batch_size: int
    gpu: bool = False
    is_unrolled: bool = True  # quicker than Keras's own layers, and rounds otherwise


class Lesson(NamedTuple):
    method: Method
    inputs: Floats
    target: Floats
    stages: tuple[Stage, ...]
    seed: int  # of the first weights
    random: np.random.Generator  # for the order of each epoch


class TrainedNetwork(NamedTuple):
    weights: list[np.ndarray]  # as Keras's `set_weights` takes them
    losses: list[Floats]  # by stage, for each epoch


_Waiting = list[tuple[Lesson, Callable[[TrainedNetwork], None]]]
_WAITING: ContextVar[_Waiting | None] = ContextVar("waiting", default=None)


@contextmanager
def training_together() -> Iterator[None]:
    """Networks that are fitted within train at its end, or when one is asked to predict.

    Each gets the very weights that it would get alone.
    """
    token = _WAITING.set([])
    try:
        yield
        train_waiting()
    finally:
        _WAITING.reset(token)


def submit(lesson: Lesson, keep: Callable[[TrainedNetwork], None]) -> None:
    """Train now, or within `training_together` later, and hand the result to `keep`."""
    waiting = _WAITING.get()
    if waiting is None:
        _train([(lesson, keep)])
    else:
        waiting.append((lesson, keep))


def train_waiting() -> None:
    if waiting := _WAITING.get():
        _train(waiting)
        waiting.clear()


def _train(waiting: _Waiting) -> None:
    from pulsecrete_train.estimators.networks.loop import learn  # imports Keras

    for method in dict.fromkeys(lesson.method for lesson, _ in waiting):
        alike = [pair for pair in waiting if pair[0].method == method]
        for start in range(0, len(alike), MOST_TOGETHER):
            lessons, keeps = zip(*alike[start : start + MOST_TOGETHER], strict=True)
            for keep, learnt in zip(keeps, learn(lessons), strict=True):
                keep(learnt)
