"""Train a network with each whole epoch compiled by XLA."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from pulsecrete.arrays import Floats, Ints
from pulsecrete_train.estimators.networks.design import Design
from pulsecrete_train.estimators.networks.layers import build_network


class Adam(NamedTuple):
    """Keras's Adam as a pure function: its own stateless form does not run on TensorFlow."""

    learning_rate: float
    beta_1: float
    beta_2: float
    epsilon: float = 1e-7

    def step(self, weights: Any, state: tuple[Any, ...], gradient: Any) -> tuple[Any, Any]:
        """The next weights, and the next state: the step count and both moments."""
        count, mean, square = state
        count += 1
        mean += (gradient - mean) * (1 - self.beta_1)
        square += (gradient * gradient - square) * (1 - self.beta_2)
        correction = ops.sqrt(1 - ops.power(self.beta_2, count)) / (
            1 - ops.power(self.beta_1, count)
        )
        change = self.learning_rate * correction * mean / (ops.sqrt(square) + self.epsilon)
        return weights - change, (count, mean, square)


class Stage(NamedTuple):
    """Train on some rows until the loss on the watched rows stops falling."""

    rows: Ints
    watched: Ints
    epochs: int
    patience: int
    min_delta: float


class _Table(NamedTuple):
    inputs: Any
    target: Any


class _Batches(NamedTuple):
    rows: Any  # row numbers by batch, with -1 for padding
    in_use: Any


class Trainer:
    """A network's weights and optimiser state, on one table."""

    def __init__(
        self, design: Design, adam: Adam, inputs: Floats, target: Floats, batch_size: int, seed: int
    ) -> None:
        self._epoch = _compile(design, inputs.shape[1], adam)
        first = build_network(design, inputs.shape[1], seed).get_weights()
        self._shapes = [weight.shape for weight in first]
        # One vector for all weights makes an optimiser step one fused kernel.
        self._weights = ops.convert_to_tensor(np.concatenate([weight.ravel() for weight in first]))
        self._state = (ops.zeros(()), ops.zeros_like(self._weights), ops.zeros_like(self._weights))
        self._batch_size = batch_size
        # XLA compiles once per shape. Padded to a power of two, all splits share one program.
        self._capacity = 2 ** math.ceil(math.log2(len(target)))
        spare = (0, self._capacity - len(target))
        self._table = _Table(
            ops.convert_to_tensor(np.pad(inputs, (spare, (0, 0)))[..., None], "float32"),
            ops.convert_to_tensor(np.pad(target, spare), "float32"),
        )

    def weights(self) -> list[np.ndarray]:
        """The weights, as Keras's `set_weights` takes them."""
        return [ops.convert_to_numpy(weight) for weight in _unpack(self._weights, self._shapes)]

    def run_epoch(self, rows: Ints, watched: Ints) -> float:
        """Take one step per batch of `rows`, in order, and return the loss on `watched`."""
        self._weights, self._state, loss = self._epoch(
            self._weights, self._state, self._table, self._batches(rows), self._batches(watched)
        )
        return float(loss)

    def run_stage(self, stage: Stage, random: np.random.Generator) -> list[float]:
        """Stop as Keras's EarlyStopping does, restore the best epoch, and return the losses."""
        losses: list[float] = []
        best_loss, best_epoch, best_weights = np.inf, 0, self._weights
        for epoch in range(stage.epochs):
            losses.append(self.run_epoch(random.permutation(stage.rows), stage.watched))
            if losses[-1] < best_loss - stage.min_delta:
                best_loss, best_epoch, best_weights = losses[-1], epoch, self._weights
            elif epoch - best_epoch >= stage.patience:
                break
        self._weights = best_weights
        return losses

    def _batches(self, rows: Ints) -> _Batches:
        most = math.ceil(self._capacity / self._batch_size)
        padded = np.full(most * self._batch_size, -1, np.int32)
        padded[: len(rows)] = rows
        in_use = math.ceil(len(rows) / self._batch_size)
        return _Batches(padded.reshape(most, self._batch_size), np.array(in_use, np.int32))


def _unpack(vector: Any, shapes: list[tuple[int, ...]]) -> list[Any]:
    ends = np.cumsum([np.prod(shape) for shape in shapes]).tolist()
    parts = ops.split(vector, ends[:-1])
    return [ops.reshape(part, shape) for part, shape in zip(parts, shapes, strict=True)]


def _jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """The one call that Keras has no backend-neutral form of."""
    if keras.backend.backend() == "jax":
        import jax

        return jax.jit(function)
    import tensorflow

    return tensorflow.function(function, jit_compile=True, autograph=False)


@lru_cache(maxsize=16)
def _compile(design: Design, width: int, adam: Adam) -> Callable[..., Any]:
    network = build_network(design, width)
    shapes = [tuple(variable.shape) for variable in network.trainable_variables]
    fixed = [variable.numpy() for variable in network.non_trainable_variables]

    def batch_loss(weights: Any, table: _Table, rows: Any) -> Any:
        real = ops.cast(rows >= 0, "float32")
        rows = ops.maximum(rows, 0)
        output, _, penalties = network.stateless_call(
            _unpack(weights, shapes),
            fixed,
            ops.take(table.inputs, rows, axis=0),
            return_losses=True,
        )
        squares = ops.square(output[:, 0] - ops.take(table.target, rows))
        return ops.sum(squares * real) / ops.sum(real) + sum(penalties)

    def epoch(
        weights: Any, state: Any, table: _Table, trained: _Batches, watched: _Batches
    ) -> tuple[Any, Any, Any]:
        def step(index: Any, carried: tuple[Any, Any]) -> tuple[Any, Any]:
            weights, state = carried
            gradient = ops.grad(batch_loss)(weights, table, trained.rows[index])
            return adam.step(weights, state, gradient)

        weights, state = ops.fori_loop(0, trained.in_use, step, (weights, state))

        def watch(index: Any, total: Any) -> Any:
            rows = watched.rows[index]
            return total + ops.sum(ops.cast(rows >= 0, "float32")) * batch_loss(
                weights, table, rows
            )

        total = ops.fori_loop(0, watched.in_use, watch, ops.zeros(()))
        return weights, state, total / ops.sum(ops.cast(watched.rows >= 0, "float32"))

    return _jit(epoch)
