"""A Keras network's arithmetic as matrix products, for the compiled training and for the export.

Rows are on the last axis, so that every operation runs along one long vector. A sequence is a list
with one channels x rows tensor per step.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from keras import ops

Steps = list[Any]


class Unrolled:
    """With `joins_steps`, one product serves all steps, which is quicker for a small batch."""

    def __init__(self, network: Any, joins_steps: bool) -> None:
        self._network = network
        self._joins_steps = joins_steps

    def __call__(self, weights: Sequence[Any], inputs: Any) -> Any:
        """1 x rows of outputs for rows x inputs, with weights in the order of `get_weights`."""
        layers: dict[str, Any] = {
            "ZeroPadding1D": lambda layer, steps: steps + [steps[0] * 0] * layer.padding[1],
            "Conv1D": self._convolution,
            "GRU": self._gru,
            "LSTM": self._lstm,
            "Flatten": lambda layer, steps: [ops.concatenate(steps)],
            "GlobalMaxPooling1D": lambda layer, steps: [reduce(ops.maximum, steps)],
            "GlobalAveragePooling1D": lambda layer, steps: [sum(steps[1:], steps[0]) / len(steps)],
            "AttentionPooling": _attention,
            "Dense": _dense,
        }
        # After a split, onnxruntime would undo the transpose, and copy columns a cell at a time.
        by_input = ops.transpose(inputs)
        steps = [ops.take(by_input, [n], axis=0) for n in range(self._network.input_shape[1])]
        for layer, own in self._by_layer(weights):
            steps = layers[type(layer).__name__](layer, steps, *own)
        return steps[0]

    def penalty(self, weights: Sequence[Any]) -> Any:
        return sum(
            layer.kernel_regularizer(own[0])
            for layer, own in self._by_layer(weights)
            if getattr(layer, "kernel_regularizer", None)
        )

    def _by_layer(self, weights: Sequence[Any]) -> list[tuple[Any, list[Any]]]:
        remaining = iter(weights)
        return [(layer, [next(remaining) for _ in layer.weights]) for layer in self._network.layers]

    def _each(self, kernel: Any, steps: Steps, bias: Any) -> Steps:
        if not self._joins_steps:
            return [_affine(kernel, step, bias) for step in steps]
        return ops.split(_affine(kernel, ops.concatenate(steps, axis=1), bias), len(steps), axis=1)

    def _convolution(self, layer: Any, steps: Steps, kernel: Any, bias: Any) -> Steps:
        size = kernel.shape[0]
        windows = [ops.concatenate(steps[n : n + size]) for n in range(len(steps) - size + 1)]
        sums = self._each(ops.reshape(kernel, (-1, layer.filters)), windows, bias)
        return list(map(layer.activation, sums))

    def _gru(self, layer: Any, steps: Steps, kernel: Any, recurrent: Any, bias: Any) -> Steps:
        """Keras's default GRU, whose reset gate acts after the recurrent product."""
        sums = self._gru_sums_joined if self._joins_steps else self._gru_sums_apart
        states: Steps = []
        for gates, new, memory in sums(2 * layer.units, steps, states, kernel, recurrent, bias):
            update, reset = ops.split(ops.sigmoid(gates), 2)
            candidate = ops.tanh(new + reset * memory)
            if states:
                states.append(candidate + update * (states[-1] - candidate))
            else:
                states.append(candidate - update * candidate)
        return states

    def _gru_sums_joined(
        self, gates: int, steps: Steps, states: Steps, kernel: Any, recurrent: Any, bias: Any
    ) -> Iterator[tuple[Any, Any, Any]]:
        """For each step, once `states` has the one before: the gates', input's and state's sums."""
        for step in self._each(kernel, steps, bias[0]):
            # The state starts at zero.
            past = _affine(recurrent, states[-1], bias[1]) if states else bias[1][:, None]
            (opening, new), (kept, memory) = ops.split(step, [gates]), ops.split(past, [gates])
            yield opening + kept, new, memory

    def _gru_sums_apart(
        self, gates: int, steps: Steps, states: Steps, kernel: Any, recurrent: Any, bias: Any
    ) -> Iterator[tuple[Any, Any, Any]]:
        """The same from a product each, which saves a large batch the copies of splitting one."""
        for step in steps:
            opening = _affine(kernel[:, :gates], step, (bias[0] + bias[1])[:gates])
            memory = bias[1, gates:, None]
            if states:
                opening += ops.transpose(recurrent[:, :gates]) @ states[-1]
                memory = _affine(recurrent[:, gates:], states[-1], bias[1, gates:])
            yield opening, _affine(kernel[:, gates:], step, bias[0, gates:]), memory

    def _lstm(self, layer: Any, steps: Steps, kernel: Any, recurrent: Any, bias: Any) -> Steps:
        states: Steps = []
        cell = None
        for gates in self._each(kernel, steps, bias):
            if states:
                gates += ops.transpose(recurrent) @ states[-1]
            entry, forget, candidate, output = ops.split(gates, 4)
            added = ops.sigmoid(entry) * ops.tanh(candidate)
            cell = added if cell is None else added + ops.sigmoid(forget) * cell
            states.append(ops.sigmoid(output) * ops.tanh(cell))
        return states


def _affine(kernel: Any, values: Any, bias: Any) -> Any:
    return ops.transpose(kernel) @ values + bias[:, None]


def _attention(layer: Any, steps: Steps, vector: Any) -> Steps:
    scores = [ops.transpose(vector) @ step for step in steps]
    highest = reduce(ops.maximum, scores)
    weights = [ops.exp(score - highest) for score in scores]
    return [reduce(ops.add, map(ops.multiply, weights, steps)) / reduce(ops.add, weights)]


def _dense(layer: Any, steps: Steps, kernel: Any, bias: Any) -> Steps:
    return [layer.activation(_affine(kernel, steps[0], bias))]
