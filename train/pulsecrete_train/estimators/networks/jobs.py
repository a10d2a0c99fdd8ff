"""What training one network takes, and what it gives."""

from typing import NamedTuple

import numpy as np

from pulsecrete.core.api import Floats, Ints
from pulsecrete_train.estimators.networks.architecture import Architecture

MOST_TOGETHER = 10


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
