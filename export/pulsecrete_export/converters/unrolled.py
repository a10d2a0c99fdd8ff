"""Keras networks through tf2onnx.

Given the Keras model, tf2onnx emits a slow Loop. It is given the same arithmetic instead, unrolled.
"""

import logging
from typing import Any

import onnx
import tensorflow as tf
import tf2onnx

from pulsecrete_train.estimators.networks.unrolled import Unrolled


def to_onnx(network: Any, dtype: str, opset: int) -> onnx.ModelProto:
    """The network as a model from rows x inputs to rows x 1."""
    width = network.input_shape[1]
    weights = [weight.astype(dtype) for weight in network.get_weights()]

    def forward(inputs: Any) -> Any:
        return tf.reshape(Unrolled(network, joins_steps=False)(weights, inputs), (-1, 1))

    signature = [tf.TensorSpec((None, width), dtype)]
    traced = tf.function(forward, autograph=False)
    logging.disable(logging.WARNING)  # tf2onnx warns of each float64 product that it cannot fuse
    try:
        return tf2onnx.convert.from_function(traced, signature, opset=opset)[0]
    finally:
        logging.disable(logging.NOTSET)
