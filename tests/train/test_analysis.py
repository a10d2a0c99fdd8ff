import re

import numpy as np
import pandas
import pytest
from scipy import stats

import made_up
from pulsecrete_train import Recipe
from pulsecrete_train.analysis import statistics
from pulsecrete_train.analysis.explanations import explain_recipe
from pulsecrete_train.analysis.plan import COMPARED, NETWORKS, REDUCTIONS, TREE_ENSEMBLES, StudyPlan


def test_statistics_agree_with_pandas_and_scipy_where_there_are_gaps(readings):
    variables = statistics.numeric_variables(readings)
    frame = pandas.DataFrame(variables)
    described = pandas.DataFrame(statistics.describe(variables))[
        ["mean", "sd", "skewness", "kurtosis"]
    ]
    np.testing.assert_allclose(described, frame.agg(["mean", "std", "skew", "kurt"]).T)
    for method, test in (("spearman", stats.spearmanr), ("pearson", stats.pearsonr)):
        np.testing.assert_allclose(statistics.correlations(variables, test), frame.corr(method))

    labels = np.arange(len(readings)) % 3
    ages = {"age": variables["age_days (days)"]}
    groups = [frame["age_days (days)"][labels == label].dropna() for label in range(3)]
    assert statistics.kruskal_wallis(ages, labels)[0]["p"] == stats.kruskal(*groups).pvalue
    assert statistics.normality(ages, labels)[2]["w"] == stats.shapiro(groups[2]).statistic
    p = stats.mannwhitneyu(groups[0], groups[2]).pvalue
    assert statistics.mann_whitney(ages, labels)[1]["p_bonferroni"] == min(3 * p, 1)


def test_by_default_a_study_changes_no_setting_of_the_papers(mixes):
    trials = StudyPlan(mixes, {name: Recipe(name) for name in COMPARED}, quick=False).trials()
    assert {key for _, recipe, _ in trials for key in recipe.settings} == {"clusters", "pooling"}
    methods = {splits.method for _, _, splits in trials}
    assert methods == {
        "10 random 75/25 splits",
        "the training rows of the first of 10 random 75/25 splits",
        "5 folds of unseen studies",
    }


def test_a_study_explains_all_the_rows_that_the_papers_do(mixes):
    plan, test = StudyPlan(mixes, {}, quick=False), np.arange(130)
    assert len(plan.rows_explained("cl-convgru", test)) == len(test)
    assert len(plan.rows_explained("lightgbm", test)) == len(mixes)


@pytest.mark.parametrize("name", ["rf", "gbdt", "xgboost", "lightgbm"])
def test_tree_shap_is_summed_back_to_the_raw_inputs(name, readings):
    recipe, rows, test = Recipe(name, {"n_estimators": 20}), np.arange(200), np.arange(200, 240)
    explained = explain_recipe(recipe, readings, rows, test)
    baseline = recipe.fit(readings.take(rows)).predict(
        readings.features[test]
    ) - explained.values.sum(1)
    assert np.ptp(baseline) < 0.001
    assert explained.names[np.abs(explained.values).mean(axis=0).argmax()] == "velocity_m_s (m/s)"


def test_a_study_of_a_users_own_table_writes_every_part(cli, tmp_path):
    table = made_up.mixes(80)
    table = {"<b>$x_$</b>": table["cement"]} | {
        k: table[k] for k in ("water", "rca", "age_days", "study", "measured_mpa")
    }
    data = made_up.write_csv(tmp_path / "own.csv", table)
    tiny = {f"{name}.{key}": 1 for name in NETWORKS for key in ("epochs", "final_epochs")}
    tiny |= {"tuned-convgru.draws": 200}
    tiny |= {f"tuned-stack.{name}.n_estimators": 3 for name in TREE_ENSEMBLES}
    result = cli(
        "study",
        data,
        "--target",
        "measured_mpa",
        "--out",
        tmp_path / "study",
        "--quick",
        "--jobs",
        1,
        *made_up.set_options(tiny),
    )
    assert result.status == 0
    html = (tmp_path / "study" / "report.html").read_text(encoding="utf-8")
    assert all(reduction in html for reduction in REDUCTIONS)
    assert "&lt;b&gt;$x_$" in html
    assert not re.search(r'<b>\$|(src|href)="(?!data:|#)', html)
    tables = {
        path.stem: pandas.read_csv(path) for path in (tmp_path / "study" / "tables").iterdir()
    }
    assert tables["models-study"].recipe.tolist() == list(COMPARED)
    assert (tmp_path / "study" / "figures" / "predicted-training.png").exists()
    assert len(tables["cluster-count"]) == 5
    assert len(tables["pooling"]) == 4
    assert {"statistics", "pearson", "elbow", "normality", "mann-whitney"} < set(tables)
    assert len(list((tmp_path / "study" / "figures").glob("*.png"))) == html.count("<img") >= 17
