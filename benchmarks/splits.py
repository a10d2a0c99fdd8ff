"""Ten splits of the ConvGRU, ours and Keras's `fit`: python -m benchmarks.splits

It takes a quarter of an hour, nearly all of it Keras's. Both are timed in full, with compiling, in
processor time. Ours is timed before, between and after Keras's splits.
"""

import statistics
import time
from typing import Any

import numpy as np

from benchmarks.runs import samples_of
from benchmarks.stock import looped_network
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.networks.epoch import compile_epoch
from pulsecrete_train.evaluation.splits import make_splits
from pulsecrete_train.evaluation.trials import predict_splits
from pulsecrete_train.recipes import Recipe

_SPLITS_BETWEEN_OURS = 3


def keras_split(samples: Samples, rows: Ints, test: Ints) -> Floats:
    """The paper's two stages, from our first weights, with Keras's own early stopping."""
    import keras

    pipeline = Recipe("convgru").build(samples)
    ours: Any = pipeline[-1]
    scaled = pipeline[:-1].fit(samples.features[rows]).transform(samples.features)[..., None]
    low, span = samples.measured[rows].min(), np.ptp(samples.measured[rows])
    target = (samples.measured - low) / span
    ours.n_features_in_ = scaled.shape[1]
    network = looped_network(ours.network(fitted=False))
    network.compile(keras.optimizers.Adam(ours.learning_rate, ours.beta_1, ours.beta_2), "mse")
    rows = np.random.default_rng(0).permutation(rows)
    for epochs, watched, min_delta, share in (
        (ours.epochs, "val_loss", ours.min_delta, ours.validation_share),
        (ours.final_epochs, "loss", ours.final_min_delta, 0),
    ):
        stop = keras.callbacks.EarlyStopping(
            watched, min_delta, ours.patience, restore_best_weights=True
        )
        network.fit(scaled[rows], target[rows], ours.batch_size, epochs, 0, [stop], share)
    return network.predict_on_batch(scaled[test])[:, 0] * span + low


def main() -> None:
    samples = samples_of("lwac")
    pairs = make_splits(samples, "monte-carlo").pairs
    our_seconds, keras_seconds, theirs = [], 0.0, []
    for number, (rows, test) in enumerate(pairs):
        start = time.process_time()
        theirs.append(keras_split(samples, rows, test))
        keras_seconds += time.process_time() - start
        print(f"Keras, {number + 1} splits: {keras_seconds:.0f} s", flush=True)
        if number % _SPLITS_BETWEEN_OURS == 0:
            compile_epoch.cache_clear()
            start = time.process_time()
            ours = predict_splits(Recipe("convgru"), samples, "monte-carlo", pairs)
            our_seconds.append(time.process_time() - start)
            print(f"Ours, all splits: {our_seconds[-1]:.1f} s", flush=True)

    measured = np.array([samples.measured[test] for _, test in pairs])
    for name, found in (("ours", ours), ("Keras", theirs)):
        print(f"RMSE, {name}: {np.sqrt(np.mean((found - measured) ** 2)):.2f} MPa")
    median = statistics.median(our_seconds)
    print(f"Ours {median:.1f} s; Keras fit {keras_seconds:.0f} s ({keras_seconds / median:.0f}x)")


if __name__ == "__main__":
    main()
