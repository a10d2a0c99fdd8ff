"""Build an architecture in Keras."""

from itertools import count
from typing import Any

import keras
from keras import initializers, layers, ops

from pulsecrete_train.estimators.networks.jobs import Architecture


@keras.saving.register_keras_serializable("pulsecrete")
class AttentionPooling(layers.Layer):
    """The mean of the states, weighted by the softmax of their product with one trained vector."""

    def __init__(self, seed: int = 0, **options: Any) -> None:
        super().__init__(**options)
        self.seed = seed

    def build(self, shape: tuple[int, ...]) -> None:
        self.vector = self.add_weight((shape[-1], 1), initializers.GlorotUniform(self.seed))

    def call(self, states: Any) -> Any:
        return ops.sum(ops.softmax(ops.matmul(states, self.vector), axis=1) * states, axis=1)


def build_network(
    architecture: Architecture, width: int, seed: int = 0, dtype: str = "float32"
) -> keras.Model:
    """The network for `width` inputs, each a step of a one-channel sequence."""
    seeds = count(seed * 100 % 2_000_000_000)

    def relu() -> dict[str, Any]:
        he_uniform = initializers.HeUniform(next(seeds))
        return {"activation": "relu", "kernel_initializer": he_uniform, "dtype": dtype}

    def glorot() -> dict[str, Any]:
        return {"kernel_initializer": initializers.GlorotUniform(next(seeds)), "dtype": dtype}

    stack = [keras.Input((width, 1), dtype=dtype)]
    if architecture.padding(width):
        stack.append(layers.ZeroPadding1D((0, architecture.padding(width)), dtype=dtype))
    if architecture.filters:
        stack.append(layers.Conv1D(architecture.filters, architecture.kernel, **relu()))
    if architecture.recurrent:
        # Unrolled, the layer never uses cuDNN, whose op ONNX lacks. Unlike use_cudnn, this flag
        # survives saving.
        recurrent = layers.GRU if architecture.recurrent == "gru" else layers.LSTM
        stack.append(
            recurrent(
                architecture.units,
                return_sequences=True,
                unroll=True,
                use_cudnn=False,
                recurrent_initializer=initializers.Orthogonal(seed=next(seeds)),
                **glorot(),
            )
        )
    if architecture.pooling == "attention":
        stack.append(AttentionPooling(next(seeds), dtype=dtype))
    else:
        poolings = {
            "flatten": layers.Flatten,
            "max": layers.GlobalMaxPooling1D,
            "average": layers.GlobalAveragePooling1D,
        }
        stack.append(poolings[architecture.pooling](dtype=dtype))
    penalty = keras.regularizers.L1L2(architecture.penalty, architecture.penalty)
    stack += [
        layers.Dense(units, kernel_regularizer=penalty, **relu()) for units in architecture.dense
    ]
    stack.append(layers.Dense(1, activation="sigmoid", **glorot()))
    return keras.Sequential(stack)
