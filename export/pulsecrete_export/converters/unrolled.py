"""Keras networks through tf2onnx, unrolled into matrix products.

Given the Keras model, tf2onnx emits a slow Loop. It is given the same arithmetic instead, with
rows on the last axis, so that every operation runs along one long vector. A sequence is a list
with one channels x rows tensor per step.
"""

import logging
from functools import reduce
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
import tf2onnx

Steps = list[Any]


def to_onnx(network: Any, dtype: str, opset: int) -> onnx.ModelProto:
    """The network as a model from rows x inputs to rows x 1."""
    width = network.input_shape[1]
    layers = [(layer, [w.astype(dtype) for w in layer.get_weights()]) for layer in network.layers]

    def forward(inputs: Any) -> Any:
        steps = tf.split(tf.transpose(inputs), width)
        for layer, weights in layers:
            steps = _LAYERS[type(layer).__name__](layer, steps, *weights)
        return tf.reshape(steps[0], (-1, 1))

    signature = [tf.TensorSpec((None, width), dtype)]
    traced = tf.function(forward, autograph=False)
    logging.disable(logging.WARNING)  # tf2onnx warns of each float64 product that it cannot fuse
    try:
        return tf2onnx.convert.from_function(traced, signature, opset=opset)[0]
    finally:
        logging.disable(logging.NOTSET)


def _affine(kernel: np.ndarray, values: Any, bias: np.ndarray) -> Any:
    return tf.matmul(kernel.T, values) + bias[:, None]


def _activate(layer: Any, values: Any) -> Any:
    return {"relu": tf.nn.relu, "sigmoid": tf.sigmoid}[layer.activation.__name__](values)


def _padding(layer: Any, steps: Steps) -> Steps:
    zeros = steps[0] * 0
    return steps + [zeros for _ in range(layer.padding[1])]


def _convolution(layer: Any, steps: Steps, kernel: np.ndarray, bias: np.ndarray) -> Steps:
    size = len(kernel)
    windows = (tf.concat(steps[start : start + size], 0) for start in range(len(steps) - size + 1))
    return [_activate(layer, _affine(kernel.reshape(-1, len(bias)), w, bias)) for w in windows]


def _gru(
    layer: Any, steps: Steps, kernel: np.ndarray, recurrent: np.ndarray, bias: np.ndarray
) -> Steps:
    """Keras's default GRU, whose reset gate acts after the recurrent product."""
    gates, new = slice(0, 2 * layer.units), slice(2 * layer.units, None)
    states: Steps = []
    for step in steps:
        opening = _affine(kernel[:, gates], step, bias.sum(axis=0)[gates])
        if states:
            opening += tf.matmul(recurrent[:, gates].T, states[-1])
        update, reset = tf.split(tf.sigmoid(opening), 2)
        if states:
            memory = _affine(recurrent[:, new], states[-1], bias[1, new])
        else:  # the state starts at zero
            memory = bias[1, new, None]
        candidate = tf.tanh(_affine(kernel[:, new], step, bias[0, new]) + reset * memory)
        kept = update * (states[-1] - candidate) if states else update * -candidate
        states.append(candidate + kept)
    return states


def _lstm(
    layer: Any, steps: Steps, kernel: np.ndarray, recurrent: np.ndarray, bias: np.ndarray
) -> Steps:
    states: Steps = []
    cell = None
    for step in steps:
        gates = _affine(kernel, step, bias)
        if states:
            gates += tf.matmul(recurrent.T, states[-1])
        entry, forget, candidate, output = tf.split(gates, 4)
        added = tf.sigmoid(entry) * tf.tanh(candidate)
        cell = added if cell is None else added + tf.sigmoid(forget) * cell
        states.append(tf.sigmoid(output) * tf.tanh(cell))
    return states


def _attention(layer: Any, steps: Steps, vector: np.ndarray) -> Steps:
    scores = [tf.matmul(vector.T, step) for step in steps]
    highest = reduce(tf.maximum, scores)
    weights = [tf.exp(score - highest) for score in scores]
    return [reduce(tf.add, map(tf.multiply, weights, steps)) / reduce(tf.add, weights)]


def _dense(layer: Any, steps: Steps, kernel: np.ndarray, bias: np.ndarray) -> Steps:
    return [_activate(layer, _affine(kernel, steps[0], bias))]


_LAYERS: dict[str, Any] = {
    "ZeroPadding1D": _padding,
    "Conv1D": _convolution,
    "GRU": _gru,
    "LSTM": _lstm,
    "Flatten": lambda layer, steps: [tf.concat(steps, 0)],
    "GlobalMaxPooling1D": lambda layer, steps: [reduce(tf.maximum, steps)],
    "GlobalAveragePooling1D": lambda layer, steps: [reduce(tf.add, steps) / len(steps)],
    "AttentionPooling": _attention,
    "Dense": _dense,
}
