"""Each row's study reaches `best`, wherever it stands."""

import numpy as np
import pytest

from pulsecrete_train import Recipe
from pulsecrete_train.estimators.mixed_model import MixedModel
from pulsecrete_train.estimators.parts import parts_of
from pulsecrete_train.evaluation.tuning import tuned

STACKS = {
    "stack": Recipe("stack", {"members": "best,tree", "meta": "linear", "folds": 2}),
    "wae": Recipe("wae", {"members": "tree,best", "folds": 2}),
    "nested": Recipe(
        "stack",
        {"members": "wae,mlp", "wae.members": "best,linear", "mlp.tol": 0.1, "meta": "linear"},
    ),
    "three levels": Recipe(
        "stack",
        {"members": "best,tree", "meta": "wae", "meta.members": "linear,tree", "folds": 2},
    ),
}


@pytest.fixture
def fits(monkeypatch):
    """The strength and the study of each row, for every fit of a MixedModel."""
    seen = []
    fit = MixedModel.fit

    def watched(self, features, measured, study=None):
        seen.append((measured, study))
        return fit(self, features, measured, study)

    monkeypatch.setattr(MixedModel, "fit", watched)
    return seen


def assert_each_row_had_its_study(fits, samples):
    study_of = dict(zip(samples.measured, samples.study, strict=True))
    for measured, study in fits:
        assert list(study) == [study_of[strength] for strength in measured]


@pytest.mark.parametrize("case", STACKS)
def test_best_is_the_same_model_inside_a_stack(case, mixes):
    members = parts_of(STACKS[case].fit(mixes), MixedModel)
    (fitted,) = (member for member in members if hasattr(member, "coef_"))
    assert np.array_equal(fitted.coef_, Recipe("best").fit(mixes).coef_)


@pytest.mark.parametrize("case", STACKS)
def test_studies_reach_the_out_of_fold_fits(case, mixes, fits):
    STACKS[case].fit(mixes)
    assert len(fits) > 2
    assert_each_row_had_its_study(fits, mixes)


def test_studies_reach_a_grids_variants_that_ask_for_them(mixes, fits):
    grid = {"members": ["tree,linear", "tree,best"]}
    tuned(Recipe("wae", grid=grid), mixes, "study")
    assert fits
    assert_each_row_had_its_study(fits, mixes)
