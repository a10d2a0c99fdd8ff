import numpy as np
import pytest
from sklearn.model_selection import cross_validate

from pulsecrete_train import Recipe, load_samples
from pulsecrete_train.evaluation.scores import Score
from pulsecrete_train.evaluation.splits import make_splits
from pulsecrete_train.evaluation.trials import Trial, evaluate, predict_splits, run_trials
from pulsecrete_train.evaluation.tuning import tuned


def test_monte_carlo_is_ten_splits_of_three_quarters(mixes):
    pairs = make_splits(mixes, "monte-carlo").pairs
    assert [(len(rows), len(test)) for rows, test in pairs] == [(180, 60)] * 10


def test_a_study_stays_on_one_side(mixes):
    for rows, test in make_splits(mixes, "study").pairs:
        assert not set(mixes.study[rows]) & set(mixes.study[test])


def test_a_mixs_ages_stay_on_one_side(mixes):
    aged = mixes.take(np.repeat(np.arange(40), 3))
    aged.features[:, -1] = np.tile([7, 28, 90], 40)
    for rows, test in make_splits(aged, "mix").pairs:
        assert not set(rows // 3) & set(test // 3)


def test_the_real_study_folds_are_the_published_ones(real_data):
    rac = load_samples("rac", task="rac")
    for fold, (_, test) in enumerate(make_splits(rac, "study").pairs):
        assert {rac.fold_of_study[study] for study in rac.study[test]} == {fold}


def test_scores_agree_with_scikit_learn(mixes):
    score, _ = evaluate({"linear": Recipe("linear")}, mixes, "random")
    theirs = cross_validate(
        Recipe("linear").build(mixes),
        mixes.features,
        mixes.measured,
        cv=score.splits.pairs,
        scoring=["r2", "neg_mean_absolute_error"],
    )
    assert score.summary()["r2"] == pytest.approx(theirs["test_r2"].mean())
    assert score.summary()["mae_sd"] == pytest.approx(
        theirs["test_neg_mean_absolute_error"].std(ddof=1)
    )


def test_relative_error_bands():
    score = Score("", None, [np.full(4, 100.0)], [np.array([95, 109, 85, 130])])
    assert list(score.bands().values()) == [50, 25, 25]


@pytest.mark.parametrize(
    ("asked", "shown"), [("random", ["random", "study"]), ("study", ["random", "study"])]
)
def test_random_and_unseen_study_figures_go_together(asked, shown, cli, mixes_csv):
    result = cli(
        "evaluate",
        "linear",
        "knn",
        "--data",
        mixes_csv,
        "--task",
        "rac",
        "--split",
        asked,
        "--jobs",
        1,
    )
    expected = [(recipe, split) for recipe in ("linear", "knn") for split in shown]
    assert [(row["recipe"], row["split"]) for row in result.rows] == expected


def test_grid_search_finds_the_better_setting_and_never_sees_test_rows(mixes):
    recipe = Recipe("tree", grid={"max_depth": [1, 6]})
    assert tuned(recipe, mixes, "random").settings == {"max_depth": 6}
    rows, test = make_splits(mixes, "random").pairs[0]
    spoilt = mixes.take(np.arange(len(mixes)))
    spoilt.measured[test] = 1e6
    before, after = (predict_splits(recipe, s, "random", [(rows, test)]) for s in (mixes, spoilt))
    assert np.array_equal(before, after)


def test_an_interrupted_study_repeats_no_finished_fit(mixes, tmp_path, monkeypatch):
    trials = [Trial("tree", Recipe("tree"), make_splits(mixes, "random"))]
    fits = []

    def fit_until_interrupted(*call):
        fits.append(call)
        if len(fits) == 4:
            raise KeyboardInterrupt
        return predict_splits(*call)

    (whole,) = run_trials(trials, mixes, 1, False)
    monkeypatch.setattr("pulsecrete_train.evaluation.trials.predict_splits", fit_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        run_trials(trials, mixes, 1, False, tmp_path)
    (resumed,) = run_trials(trials, mixes, 1, False, tmp_path)
    assert len(fits) == 4 + 2
    assert resumed.summary() == whole.summary()


def test_a_dask_cluster_takes_the_work(cli, mixes_csv):
    from distributed import Client, LocalCluster, get_task_stream

    command = ("evaluate", "tree", "--data", mixes_csv, "--task", "rac")
    with (
        LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        get_task_stream(client) as stream,
    ):
        remote = cli(*command, "--scheduler", cluster.scheduler_address)
    assert len(stream.data) >= 10
    assert remote.rows == cli(*command, "--jobs", 1).rows
