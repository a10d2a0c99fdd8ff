import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import pulsecrete
from pulsecrete.core.shapley import shapley_values
from pulsecrete.sheets.reading.memory import read_columns

SURVEY = {"velocity_m_s": [4200, 3600, 4700], "age_days": [28, None, 365], "in_situ": True}


def contributions(explanation):
    return np.column_stack(list(explanation.contributions_mpa.values()))


def by_shap(predict, model, columns):
    shap = pytest.importorskip("shap", reason="needs the train extra")
    rows = model.file.envelope.fill_none(
        read_columns(columns, model.task).features(model.input_names)
    )
    return shap.ExactExplainer(predict, np.array(model.metadata.background, dtype=float))(rows)


def test_contributions_agree_with_shap_on_the_original_stack(stack_run, stack_file):
    model, columns = pulsecrete.load(stack_file), made_up.mixes(4, seed=5)
    ours, theirs = model.explain(columns), by_shap(stack_run.estimator.predict, model, columns)
    np.testing.assert_allclose(contributions(ours), theirs.values, rtol=0, atol=0.001)
    np.testing.assert_allclose(ours.baseline_mpa, theirs.base_values, rtol=0, atol=0.001)


@pytest.mark.parametrize("name", ["upv", "upv-convgru"])
def test_with_gaps_they_agree_with_shap_and_add_up_to_the_estimate(name):
    model = pulsecrete.load(name)
    ours = model.explain(SURVEY)
    theirs = by_shap(model.file.unguarded, model, SURVEY)
    np.testing.assert_allclose(contributions(ours), theirs.values, rtol=0, atol=0.001)
    total = ours.baseline_mpa + contributions(ours).sum(axis=1)
    np.testing.assert_allclose(total, model.predict(SURVEY).strength_mpa, rtol=0, atol=0.001)


@given(st.integers(1, 16), st.integers(0, 100))
def test_pairwise_products_are_split_exactly_at_any_width(width, seed):
    """Reversed orders make the sampled values exact for a function of this degree."""
    random = np.random.default_rng(seed)
    rows, background = random.normal(size=(2, width)), np.zeros((1, width))
    values = shapley_values(lambda x: x.sum(axis=1) ** 2, rows, background)
    np.testing.assert_allclose(values, rows * rows.sum(axis=1, keepdims=True), atol=1e-9)


def test_the_command_explains_scored_rows_and_no_refused_one(cli):
    survey = made_up.REPOSITORY / "examples" / "survey.csv"
    *scored, refused = cli("explain", "upv", survey, "--format", "json").json
    for row in scored:
        parts = [value for name, value in row.items() if name.endswith("_contribution_mpa")]
        assert row["baseline_mpa"] + sum(parts) == pytest.approx(row["strength_mpa"], abs=0.001)
    assert refused["velocity_m_s_contribution_mpa"] is None
    assert cli("explain", "upv", "velocity_m_s=4.2").status == 1
