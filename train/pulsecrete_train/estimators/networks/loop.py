"""Train networks of one config together, an epoch at a time, each until it stops."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from pulsecrete.core.api import InputError, Ints
from pulsecrete_train.estimators.networks.epoch import (
    Batches,
    OptimizerState,
    TrainingRows,
    compile_epoch,
    unpack,
)
from pulsecrete_train.estimators.networks.jobs import MOST_TOGETHER, TrainedNetwork, TrainingJob
from pulsecrete_train.estimators.networks.layers import build_network


def train_networks(jobs: Sequence[TrainingJob]) -> list[TrainedNetwork]:
    """Up to MOST_TOGETHER jobs of one config."""
    with keras.device("gpu:0" if jobs[0].config.gpu else "cpu:0"):
        return _Trainer(jobs).run()


def _is_on_gpu(tensor: Any) -> bool:
    """TensorFlow names a tensor's device as .../device:GPU:0, and JAX as cuda:0."""
    return "cpu" not in str(tensor.device).rpartition("/")[2].lower()


class _Progress:
    """One network's way through its stages. Each stops as Keras's EarlyStopping does."""

    def __init__(self, job: TrainingJob) -> None:
        self.job = job
        self.losses: list[list[float]] = [[] for _ in job.stages]
        self._waiting = [
            pair for pair in zip(job.stages, self.losses, strict=True) if pair[0].epochs > 0
        ]
        self._best: tuple[float, int, Any] | None = None  # the loss, its epoch, and the weights

    @property
    def is_done(self) -> bool:
        return not self._waiting

    def next_rows(self) -> tuple[Ints, Ints]:
        """The rows to train on, and those whose loss is monitored."""
        stage, _ = self._waiting[0]
        return self.job.random.permutation(stage.rows), stage.monitored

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
    def __init__(self, jobs: Sequence[TrainingJob]) -> None:
        self._config = config = jobs[0].config
        self._progress = [_Progress(job) for job in jobs]
        # XLA compiles once per shape. With slots to spare, all splits share one program.
        self._slots = MOST_TOGETHER if len(jobs) > 1 else 1
        self._capacity = 2 ** math.ceil(math.log2(max(len(job.target) for job in jobs)))

        inputs = np.zeros((self._slots, self._capacity, config.width), np.float32)
        target = np.zeros(inputs.shape[:2], np.float32)
        for slot, job in enumerate(jobs):
            inputs[slot, : len(job.target)] = job.inputs
            target[slot, : len(job.target)] = job.target
        columns = (inputs.reshape(-1, config.width), target.ravel())
        self._table = TrainingRows(*map(ops.convert_to_tensor, columns))

        seeds = {job.seed for job in jobs}
        first = {
            s: build_network(config.architecture, config.width, s).get_weights() for s in seeds
        }
        self._shapes = [weight.shape for weight in first[jobs[0].seed]]
        vectors = [np.concatenate([w.ravel() for w in first[job.seed]]) for job in jobs]
        weights = ops.convert_to_tensor(np.resize(vectors, (self._slots, len(vectors[0]))))
        zeros = ops.zeros_like(weights)
        self._state = OptimizerState(weights, ops.zeros((self._slots,)), zeros, zeros)

    def run(self) -> list[TrainedNetwork]:
        while active := {n: each for n, each in enumerate(self._progress) if not each.is_done}:
            self._run_epoch(active)
        return [
            TrainedNetwork(self._weights(slot), [np.array(losses) for losses in progress.losses])
            for slot, progress in enumerate(self._progress)
        ]

    def _run_epoch(self, active: dict[int, _Progress]) -> None:
        trained, monitored = self._no_batches(), self._no_batches()
        for slot, progress in active.items():
            for batches, rows in zip((trained, monitored), progress.next_rows(), strict=True):
                batches.rows[slot].flat[: len(rows)] = slot * self._capacity + rows
                batches.in_use[slot] = math.ceil(len(rows) / self._config.batch_size)
        before = self._state.weights
        self._state, losses = compile_epoch(self._config)(
            self._state, self._table, trained, monitored
        )
        if self._config.gpu and not _is_on_gpu(self._state.weights):
            raise InputError("Keras could not use a GPU, and fell back. Train it on the CPU.")
        losses, after = ops.convert_to_numpy(losses).tolist(), self._state.weights
        for slot, progress in active.items():
            best = progress.after_epoch(losses[slot], before, after)
            if best is not None:
                is_its_row = np.arange(self._slots)[:, None] == slot
                restored = ops.where(is_its_row, best, self._state.weights)
                self._state = self._state._replace(weights=restored)

    def _no_batches(self) -> Batches:
        size = self._config.batch_size
        rows = np.full((self._slots, math.ceil(self._capacity / size), size), -1, np.int32)
        return Batches(rows, np.zeros(self._slots, np.int32))

    def _weights(self, slot: int) -> list[np.ndarray]:
        parts = unpack(self._state.weights[slot], self._shapes)
        return [ops.convert_to_numpy(part) for part in parts]
