"""What training learns of how a plant's mixes and batches differ."""

import numpy as np
import pytest

import made_up
from pulsecrete.core.modelfile.site_prior import PlantPrior
from pulsecrete_train import Recipe, load_samples, train


def site_prior(folder, studies, batch_sd):
    """Of made-up studies of eight mixes, each tested at three ages."""
    random, count = np.random.default_rng(0), 8 * studies
    table = {name: np.repeat(v, 3) for name, v in made_up.mixes(count, 0, studies).items()}
    ages = np.tile([7, 28, 90], count)
    plain = 9 * table["cement"] / table["water"] * ages**0.2
    scatter = random.normal(0, batch_sd, count).repeat(3) + random.normal(0, 0.04, 3 * count)
    table |= {"age_days": ages, "measured_mpa": plain * np.exp(scatter)}
    samples = load_samples(made_up.write_csv(folder / "mixes.csv", table), task="rac")
    return train(Recipe("best"), samples, folds=2).record.site_prior


@pytest.mark.parametrize(("batch_sd", "least", "most"), [(0.0, 0, 0.5), (0.12, 1.5, 4)])
def test_the_batch_effect_is_found_beside_the_noise(batch_sd, least, most, tmp_path):
    prior = site_prior(tmp_path, 12, batch_sd)
    assert least < prior.plant.batch_noise / prior.plant.result_noise < most
    assert prior.cores == (1, 3)  # no study has mixes enough for more


def test_a_few_studies_keep_the_defaults(tmp_path):
    assert site_prior(tmp_path, 4, 0.12).plant == PlantPrior()
