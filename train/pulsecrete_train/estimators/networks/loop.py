"""Train networks of one method together, an epoch at a time, each until it stops."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from pulsecrete.core.api import Ints
from pulsecrete_train.estimators.networks.epoch import (
    Batches,
    OptimizerState,
    TrainingRows,
    compile_epoch,
    unpack,
)
from pulsecrete_train.estimators.networks.layers import build_network
from pulsecrete_train.estimators.networks.lessons import MOST_TOGETHER, Lesson, TrainedNetwork


def learn(lessons: Sequence[Lesson]) -> list[TrainedNetwork]:
    """Up to MOST_TOGETHER lessons of one method."""
    with keras.device("gpu:0" if lessons[0].method.gpu else "cpu:0"):
        return _Trainer(lessons).run()


class _Progress:
    """One network's way through its stages. Each stops as Keras's EarlyStopping does."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.losses: list[list[float]] = [[] for _ in lesson.stages]
        self._waiting = [
            pair for pair in zip(lesson.stages, self.losses, strict=True) if pair[0].epochs > 0
        ]
        self._best: tuple[float, int, Any] | None = None  # the loss, its epoch, and the weights

    @property
    def is_done(self) -> bool:
        return not self._waiting

    def next_rows(self) -> tuple[Ints, Ints]:
        """To train on and to watch."""
        stage, _ = self._waiting[0]
        return self.lesson.random.permutation(stage.rows), stage.watched

    def after_epoch(self, loss: float, before: Any, after: Any) -> Any:
        """Given the weights around the epoch, return those to restore if it ends its stage."""
        stage, losses = self._waiting[0]
        best_loss, best_epoch, weights = self._best or (math.inf, 0, before)
        epoch = len(losses)
        losses.append(loss)
        has_improved = loss < best_loss - stage.min_delta
        if has_improved:
            best_loss, best_epoch, weights = loss, epoch, after
        is_stale = not has_improved and epoch - best_epoch >= stage.patience
        if not is_stale and len(losses) < stage.epochs:
            self._best = best_loss, best_epoch, weights
            return None
        self._waiting.pop(0)
        self._best = None
        return weights


class _Trainer:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._method = method = lessons[0].method
        self._progress = [_Progress(lesson) for lesson in lessons]
        # XLA compiles once per shape. With places to spare, all splits share one program.
        self._places = MOST_TOGETHER if len(lessons) > 1 else 1
        self._capacity = 2 ** math.ceil(math.log2(max(len(lesson.target) for lesson in lessons)))

        inputs = np.zeros((self._places, self._capacity, method.width), np.float32)
        target = np.zeros(inputs.shape[:2], np.float32)
        for place, lesson in enumerate(lessons):
            inputs[place, : len(lesson.target)] = lesson.inputs
            target[place, : len(lesson.target)] = lesson.target
        columns = (inputs.reshape(-1, method.width), target.ravel())
        self._table = TrainingRows(*map(ops.convert_to_tensor, columns))

        seeds = {lesson.seed for lesson in lessons}
        first = {s: build_network(method.design, method.width, s).get_weights() for s in seeds}
        self._shapes = [weight.shape for weight in first[lessons[0].seed]]
        vectors = [np.concatenate([w.ravel() for w in first[lesson.seed]]) for lesson in lessons]
        weights = ops.convert_to_tensor(np.resize(vectors, (self._places, len(vectors[0]))))
        zeros = ops.zeros_like(weights)
        self._state = OptimizerState(weights, ops.zeros((self._places,)), zeros, zeros)

    def run(self) -> list[TrainedNetwork]:
        while active := {n: each for n, each in enumerate(self._progress) if not each.is_done}:
            self._run_epoch(active)
        return [
            TrainedNetwork(self._weights(place), [np.array(losses) for losses in progress.losses])
            for place, progress in enumerate(self._progress)
        ]

    def _run_epoch(self, active: dict[int, _Progress]) -> None:
        trained, watched = self._no_batches(), self._no_batches()
        for place, progress in active.items():
            for batches, rows in zip((trained, watched), progress.next_rows(), strict=True):
                batches.rows[place].flat[: len(rows)] = place * self._capacity + rows
                batches.in_use[place] = math.ceil(len(rows) / self._method.batch_size)
        before = self._state.weights
        self._state, losses = compile_epoch(self._method)(
            self._state, self._table, trained, watched
        )
        losses, after = ops.convert_to_numpy(losses).tolist(), self._state.weights
        for place, progress in active.items():
            best = progress.after_epoch(losses[place], before, after)
            if best is not None:
                is_its_row = np.arange(self._places)[:, None] == place
                restored = ops.where(is_its_row, best, self._state.weights)
                self._state = self._state._replace(weights=restored)

    def _no_batches(self) -> Batches:
        size = self._method.batch_size
        rows = np.full((self._places, math.ceil(self._capacity / size), size), -1, np.int32)
        return Batches(rows, np.zeros(self._places, np.int32))

    def _weights(self, place: int) -> list[np.ndarray]:
        parts = unpack(self._state.weights[place], self._shapes)
        return [ops.convert_to_numpy(part) for part in parts]
