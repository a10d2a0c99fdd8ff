"""A network's shape, and what its training takes and gives. Keras is slow, and not imported."""

from typing import NamedTuple

import numpy as np

from pulsecrete.core.api import Floats, InputError, Ints

MOST_TOGETHER = 10
POOLINGS = ("flatten", "max", "average", "attention")


class Architecture(NamedTuple):
    """The layers of the LWAC paper's Table 3. No filters means no convolution."""

    filters: int = 32
    kernel: int = 3
    recurrent: str | None = "gru"
    units: int = 12
    pooling: str = "flatten"
    dense: tuple[int, ...] = (36, 18, 9)
    penalty: float = 1e-4

    def check(self) -> None:
        """Stop on a setting that no network has."""
        if self.pooling not in POOLINGS:
            raise InputError(f"pooling is one of {', '.join(POOLINGS)}, not {self.pooling!r}.")
        if self.recurrent not in ("gru", "lstm", None):
            raise InputError(f"recurrent is gru, lstm or null, not {self.recurrent!r}.")

    def padding(self, width: int) -> int:
        """The zero columns that a table narrower than the kernel needs."""
        return max(self.kernel - width, 0) if self.filters else 0


class Stage(NamedTuple):
    """Train on some rows until the loss on the monitored rows stops falling."""

    rows: Ints
    monitored: Ints
    epochs: int
    patience: int
    min_delta: float


class TrainingConfig(NamedTuple):
    """Networks of one config can train in one compiled program."""

    architecture: Architecture
    width: int
    learning_rate: float
    beta_1: float
    beta_2: float
    batch_size: int
    gpu: bool = False
    is_unrolled: bool = True  # quicker than Keras's own layers, but rounds differently


class TrainingJob(NamedTuple):
    config: TrainingConfig
    inputs: Floats
    target: Floats
    stages: tuple[Stage, ...]
    seed: int  # of the initial weights
    random: np.random.Generator  # for the order of each epoch


class TrainedNetwork(NamedTuple):
    weights: list[np.ndarray]  # as Keras's `set_weights` takes them
    losses: list[Floats]  # by stage, for each epoch
