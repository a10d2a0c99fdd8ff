"""A whole epoch of several networks, as one program that XLA compiles."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from pulsecrete_train.estimators.networks.jobs import TrainingConfig
from pulsecrete_train.estimators.networks.layers import build_network
from pulsecrete_train.estimators.networks.unrolled import Unrolled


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
        bias_1, bias_2 = 1 - ops.power(self.beta_1, count), 1 - ops.power(self.beta_2, count)
        correction = ops.sqrt(bias_2) / bias_1
        change = self.learning_rate * correction * mean / (ops.sqrt(square) + self.epsilon)
        return weights - change, (count, mean, square)


class OptimizerState(NamedTuple):
    """A row for each network. One vector for all its weights makes a step one fused kernel."""

    weights: Any
    count: Any
    mean: Any
    square: Any


class TrainingRows(NamedTuple):
    """The rows of all the networks."""

    inputs: Any
    target: Any


class Batches(NamedTuple):
    rows: Any  # row numbers by network and batch, with -1 for padding
    in_use: Any  # by network. One that has finished has none, and takes no time.


def unpack(vector: Any, shapes: list[tuple[int, ...]]) -> list[Any]:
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
def compile_epoch(
    config: TrainingConfig,
) -> Callable[[OptimizerState, TrainingRows, Batches, Batches], tuple[OptimizerState, Any]]:
    """One step per batch for each network, and then each one's loss on its monitored rows."""
    adam = Adam(config.learning_rate, config.beta_1, config.beta_2)
    network = build_network(config.architecture, config.width)
    shapes = [tuple(variable.shape) for variable in network.trainable_variables]
    fixed = [variable.numpy() for variable in network.non_trainable_variables]
    unrolled = Unrolled(network, joins_steps=True)

    def output_and_penalty(weights: list[Any], inputs: Any) -> tuple[Any, Any]:
        if config.is_unrolled:
            return unrolled(weights, inputs)[0], unrolled.penalty(weights)
        output, _, penalties = network.stateless_call(
            weights, fixed, inputs[..., None], return_losses=True
        )
        return output[:, 0], sum(penalties)

    def batch_loss(vector: Any, table: TrainingRows, rows: Any) -> Any:
        real = ops.cast(rows >= 0, "float32")
        rows = ops.maximum(rows, 0)
        inputs = ops.take(table.inputs, rows, axis=0)
        output, penalty = output_and_penalty(unpack(vector, shapes), inputs)
        squares = ops.square(output - ops.take(table.target, rows))
        return ops.sum(squares * real) / ops.sum(real) + penalty

    def single_epoch(
        state: OptimizerState, table: TrainingRows, trained: Batches, monitored: Batches
    ) -> tuple[Any, Any]:
        def step(index: Any, carried: tuple[Any, Any]) -> tuple[Any, Any]:
            weights, moments = carried
            gradient = ops.grad(batch_loss)(weights, table, trained.rows[index])
            return adam.step(weights, moments, gradient)

        weights, moments = ops.fori_loop(0, trained.in_use, step, (state.weights, state[1:]))

        def add_batch_loss(index: Any, total: Any) -> Any:
            rows = monitored.rows[index]
            size = ops.sum(ops.cast(rows >= 0, "float32"))
            return total + size * batch_loss(weights, table, rows)

        total = ops.fori_loop(0, monitored.in_use, add_batch_loss, ops.zeros(()))
        count = ops.sum(ops.cast(monitored.rows >= 0, "float32"))
        return OptimizerState(weights, *moments), total / count

    def epoch(
        state: OptimizerState, table: TrainingRows, trained: Batches, monitored: Batches
    ) -> tuple[OptimizerState, Any]:
        # One after another, not batched: on a CPU, batched products of this size are slower.
        def train_slot(
            slot: Any, carried: tuple[OptimizerState, Any]
        ) -> tuple[OptimizerState, Any]:
            state, losses = carried
            own, loss = single_epoch(
                _row(state, slot), table, _row(trained, slot), _row(monitored, slot)
            )
            rows = (_with_row(whole, slot, row) for whole, row in zip(state, own, strict=True))
            return OptimizerState(*rows), _with_row(losses, slot, loss)

        return ops.fori_loop(
            0, state.count.shape[0], train_slot, (state, ops.zeros_like(state.count))
        )

    return _jit(epoch)


def _row(tensors: Any, index: Any) -> Any:
    return type(tensors)(*(tensor[index] for tensor in tensors))


def _with_row(whole: Any, index: Any, row: Any) -> Any:
    return ops.slice_update(whole, [index, *(0 for _ in row.shape)], row[None])
