"""A Keras network behind scikit-learn's interface, trained as in the LWAC paper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from pulsecrete.core.api import Floats, InputError, Ints
from pulsecrete_train.data.mixes import has_repeats
from pulsecrete_train.estimators.networks.jobs import (
    Architecture,
    Stage,
    TrainedNetwork,
    TrainingConfig,
    TrainingJob,
)
from pulsecrete_train.estimators.networks.queue import submit, train_waiting
from pulsecrete_train.estimators.stored_names import stored_as

_ROWS_PER_CALL = 16_384


@stored_as("network")
@dataclass(eq=False, repr=False, kw_only=True)
class NetworkRegressor(RegressorMixin, BaseEstimator):
    """Fits a min-max scaled target in two stages; the defaults are the paper's ConvGRU.

    The first stage stops on a validation share. The second goes on from its best epoch, on all
    rows, and stops on their loss. `precision` is that of prediction; training is in float32.
    """

    __metadata_request__fit: ClassVar = {"mix": True}

    filters: int = 32
    kernel: int = 3
    recurrent: str | None = "gru"
    units: int = 12
    pooling: str = "flatten"
    dense: Sequence[int] = (36, 18, 9)
    penalty: float = 1e-4
    learning_rate: float = 1e-4
    beta_1: float = 0.95
    beta_2: float = 0.999
    batch_size: int = 32
    validation_share: float = 0.05
    epochs: int = 800
    patience: int = 50
    min_delta: float = 1e-3
    final_epochs: int = 100
    final_min_delta: float = 1e-4
    precision: str = "float32"
    gpu: bool = False
    random_state: int = 0

    def architecture(self) -> Architecture:
        dense = tuple(np.atleast_1d(self.dense).tolist())
        shape = (self.filters, self.kernel, self.recurrent, self.units, self.pooling)
        return Architecture(*shape, dense, self.penalty)

    def fit(self, inputs: Floats, measured: Floats, mix: Ints | None = None) -> Self:
        if min(self.epochs, self.batch_size) < 1 or not 0 < self.validation_share < 1:
            raise InputError("epochs and batch_size start at 1, and validation_share is in (0, 1).")
        self.n_features_in_ = inputs.shape[1]
        self.target_low_ = float(measured.min())
        self.target_span_ = float(np.ptp(measured)) or 1.0
        target = (measured - self.target_low_) / self.target_span_
        random = np.random.default_rng(self.random_state)
        rows = random.permutation(len(target))
        held = math.ceil(self.validation_share * len(rows))
        if mix is not None and has_repeats(mix):
            rows, held = _by_whole_mixes(rows, held, mix)
        stages = (
            Stage(rows[held:], rows[:held], self.epochs, self.patience, self.min_delta),
            Stage(rows, rows, self.final_epochs, self.patience, self.final_min_delta),
        )
        adam = (self.learning_rate, self.beta_1, self.beta_2)
        # A single pass is quick enough on Keras's own layers. The shipped network is trained so,
        # and the unrolled form's rounding would move its estimates by several MPa.
        is_unrolled = self.epochs + self.final_epochs > 1
        shape = (self.architecture(), self.n_features_in_)
        config = TrainingConfig(*shape, *adam, self.batch_size, self.gpu, is_unrolled)
        submit(TrainingJob(config, inputs, target, stages, self.random_state, random), self._keep)
        return self

    def _keep(self, trained: TrainedNetwork) -> None:
        self.weights_, self.losses_ = trained

    def predict(self, inputs: Floats) -> Floats:
        import keras

        train_waiting()
        # On the CPU: a GPU multiplies float32 with fewer digits than an export must match.
        with keras.device("cpu:0"):
            network = self.network()
            sequences = inputs.astype(self.precision)[..., None]
            parts = np.split(sequences, range(_ROWS_PER_CALL, len(inputs), _ROWS_PER_CALL))
            output = np.concatenate([keras.ops.convert_to_numpy(network(p)) for p in parts])
        return output[:, 0].astype(float) * self.target_span_ + self.target_low_

    def network(self, fitted: bool = True) -> Any:
        """The Keras model, which takes scaled inputs and gives the scaled strength."""
        from pulsecrete_train.estimators.networks.layers import build_network

        network = build_network(self.architecture(), self.n_features_in_, dtype=self.precision)
        if fitted:
            network.set_weights(self.weights_)
        return network


def _by_whole_mixes(rows: Ints, held: int, mix: Ints) -> tuple[Ints, int]:
    """Reorder the rows, and adjust the validation count, so that no mix is split.

    A mix that is far larger than the share comes last, so that it stays in training.
    """
    _, first_seen, of_row, sizes = np.unique(
        mix[rows], return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((first_seen[of_row], sizes[of_row] > 2 * held))
    ends = np.flatnonzero(np.diff(of_row[order])) + 1
    return rows[order], int(ends[min(int(np.searchsorted(ends, held)), len(ends) - 1)])
