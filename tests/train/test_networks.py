import os
import subprocess
import sys

import keras
import numpy as np
import pytest

from pulsecrete_train.estimators.networks.jobs import (
    Architecture,
    Stage,
    TrainingConfig,
    TrainingJob,
)
from pulsecrete_train.estimators.networks.layers import build_network
from pulsecrete_train.estimators.networks.loop import train_networks
from pulsecrete_train.estimators.networks.queue import training_together
from pulsecrete_train.estimators.networks.regressor import NetworkRegressor

INPUTS = np.random.default_rng(0).random((90, 7))
TARGET = INPUTS[:, 0] * INPUTS[:, 3]
ROWS = np.arange(90)
ADAM = (0.003, 0.95, 0.999)


class InOrder:
    permutation = staticmethod(lambda rows: rows)


def test_the_layers_are_those_of_the_papers_table():
    network = build_network(Architecture(), 7)
    assert [layer.count_params() for layer in network.layers] == [128, 1656, 0, 2196, 666, 171, 10]
    assert network.count_params() == 4827
    assert build_network(Architecture(), 8).count_params() == 5259
    convolution, _, _, *hidden, output = network.layers
    for layer in (convolution, *hidden):
        assert isinstance(layer.kernel_initializer, keras.initializers.HeUniform)
        assert layer.activation is keras.activations.relu
    assert all(
        layer.kernel_regularizer.get_config() == {"l1": 1e-4, "l2": 1e-4} for layer in hidden
    )
    assert output.activation is keras.activations.sigmoid


def test_the_defaults_are_the_papers():
    papers = {
        "learning_rate": 1e-4,
        "beta_1": 0.95,
        "beta_2": 0.999,
        "batch_size": 32,
        "validation_share": 0.05,
        "epochs": 800,
        "patience": 50,
        "min_delta": 1e-3,
        "final_epochs": 100,
        "final_min_delta": 1e-4,
    }
    assert papers.items() <= NetworkRegressor().get_params().items()


def test_the_compiled_loop_follows_keras_fit_and_its_early_stopping():
    network = build_network(Architecture(), 7, seed=3)
    network.compile(keras.optimizers.Adam(*ADAM), "mse")
    stopping = keras.callbacks.EarlyStopping(min_delta=0.004, patience=2, restore_best_weights=True)
    history = network.fit(
        INPUTS[:80, :, None],
        TARGET[:80],
        32,
        40,
        0,
        [stopping],
        validation_data=(INPUTS[80:, :, None], TARGET[80:]),
        shuffle=False,
    ).history

    stage = Stage(ROWS[:80], ROWS[80:], 40, 2, 0.004)
    job = TrainingJob(
        TrainingConfig(Architecture(), 7, *ADAM, 32), INPUTS, TARGET, (stage,), 3, InOrder
    )
    ((weights, (losses,)),) = train_networks([job])
    assert len(losses) < 40
    np.testing.assert_allclose(losses, history["val_loss"], rtol=1e-3)
    for ours, theirs in zip(weights, network.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3)


def fitted(seed=0):
    model = NetworkRegressor(learning_rate=0.003, epochs=3, final_epochs=2, random_state=seed)
    return model.fit(INPUTS, 20 + 30 * TARGET)


def test_both_stages_run_and_the_seed_fixes_the_model():
    first = fitted()
    assert [len(losses) for losses in first.losses_] == [3, 2]
    assert np.array_equal(first.predict(INPUTS), fitted().predict(INPUTS))
    assert not np.array_equal(first.predict(INPUTS), fitted(seed=1).predict(INPUTS))


def test_networks_that_train_together_get_the_weights_that_they_get_alone():
    """They have other tables and seeds, and stop at other epochs."""

    def fit(seed):
        model = NetworkRegressor(
            learning_rate=0.003, epochs=40, patience=2, final_epochs=3, random_state=seed
        )
        return model.fit(INPUTS[seed * 9 :], TARGET[seed * 9 :])

    with training_together():
        together = [fit(seed) for seed in range(3)]
    assert len({len(model.losses_[0]) for model in together}) > 1
    for seed, model in enumerate(together):
        assert np.array_equal(model.predict(INPUTS), fit(seed).predict(INPUTS))


def test_a_waiting_network_trains_when_it_is_asked_to_predict():
    with training_together():
        found = fitted().predict(INPUTS)
    assert np.array_equal(found, fitted().predict(INPUTS))


def test_jax_runs_the_same_network_and_loop():
    code = (
        "import keras, test_networks as t\n"
        "model = t.NetworkRegressor(learning_rate=0.003, epochs=60).fit(t.INPUTS, t.TARGET)\n"
        "print(keras.backend.backend(), model.score(t.INPUTS, t.TARGET))"
    )
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    here = __file__.removesuffix("test_networks.py")
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=here)
    backend, score = output.split()
    assert backend == b"jax"
    assert float(score) == pytest.approx(1, abs=0.3)
