"""Run a study's plan, and lay out its report."""

import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
from scipy import stats

from pulsecrete import __version__
from pulsecrete.core.api import InputError, names_in
from pulsecrete_train.analysis import figures, statistics
from pulsecrete_train.analysis.explanations import Explained, explain_recipe
from pulsecrete_train.analysis.page import Page
from pulsecrete_train.analysis.plan import (
    BOOSTERS,
    CLUSTER_COUNTS,
    COMPARED,
    REDUCTIONS,
    TRAINING,
    TREE_ENSEMBLES,
    TUNED,
    StudyPlan,
    clusters_label,
    pooling_label,
)
from pulsecrete_train.compute.parallel import run_in_parallel
from pulsecrete_train.estimators.networks.jobs import POOLINGS
from pulsecrete_train.evaluation.scores import Score
from pulsecrete_train.evaluation.trials import run_trials

Scores = dict[str, Score]  # one kind of split, by label

_FITS = "fits"
_PLOTTED = (*TREE_ENSEMBLES, "stack", "cl-convgru", *TUNED)
_SHAP_CAPTIONS = {
    "bar": "how much each input moves the estimate, on average",
    "summary": "each dot is a row; a grey dot has no value for that input",
    "dependence": "the leading inputs' effects; ticks on the left edge are rows with no value",
    "cluster": "the effect of the cluster label",
}


def write_study(plan: StudyPlan, folder: Path, jobs: int = 1, progress: bool = False) -> Path:
    """Fit what `folder` does not hold yet, and write report.html, tables/ and figures/ there."""
    trials = plan.trials()
    is_occupied = folder.is_file() or (folder.is_dir() and names_in(folder))
    if is_occupied and not (folder / _FITS).is_dir():
        raise InputError(f"{folder} holds other files than a study's. Choose a new folder.")
    (folder / _FITS).mkdir(parents=True, exist_ok=True)
    by_kind: dict[str, Scores] = {}
    for score in run_trials(trials, plan.samples, jobs, progress, folder / _FITS):
        by_kind.setdefault(score.splits.kind, {})[score.label] = score
    on_training_rows = by_kind.pop(TRAINING)
    groups = list(by_kind.values())
    explained = _explain(plan, groups[0], jobs, progress)

    page = Page(folder, plan.samples.simulated)
    variables = statistics.numeric_variables(plan.samples)
    matplotlib.use("agg")
    with matplotlib.rc_context(figures.STYLE):
        _add_data(page, variables)
        _add_clusters(page, plan, variables)
        _add_comparison(page, groups)
        _add_training_rows(page, on_training_rows)
        _add_variations(page, groups[0])
        _add_explanations(page, explained)
    page.write(
        folder / "report.html",
        summary=plan.samples.task.summary,
        reductions=REDUCTIONS if plan.quick else (),
        findings=_findings(groups),
        facts=_facts(plan),
    )
    return folder / "report.html"


def _explain(plan: StudyPlan, random: Scores, jobs: int, progress: bool) -> dict[str, Explained]:
    names = ["cl-convgru", "stack", _best(random, TREE_ENSEMBLES).label]
    rows, test = random["stack"].splits.pairs[0]
    fits = [
        partial(
            explain_recipe, plan.recipe(name), plan.samples, rows, plan.rows_explained(name, test)
        )
        for name in names
    ]
    results = run_in_parallel(fits, jobs, "Explaining" if progress else None)
    return dict(zip(names, results, strict=True))


def _add_data(page: Page, variables: statistics.Variables) -> None:
    page.section(
        "Data",
        "Categories and constant columns are left out here. Each figure uses the rows in which its "
        "values are known. Kurtosis is excess kurtosis.",
    )
    page.table("statistics", "Descriptive statistics", statistics.describe(variables))
    page.figure("distributions", "Distributions", figures.distributions(variables))
    names = list(variables)
    for method, test in (("Spearman", stats.spearmanr), ("Pearson", stats.pearsonr)):
        matrix = statistics.correlations(variables, test)
        caption = f"{method} correlations"
        page.figure(method.lower(), caption, figures.correlation_matrix(names, matrix, method))
        rows = [
            {"variable": name} | dict(zip(names, row, strict=True))
            for name, row in zip(names, matrix, strict=True)
        ]
        page.table(method.lower(), f"{caption}, as a table", rows, folded=True)


def _add_clusters(page: Page, plan: StudyPlan, variables: statistics.Variables) -> None:
    samples = plan.samples
    steps = plan.recipe("cl-convgru", clusters="elbow").build(samples)[:-1]
    clusterer = steps.fit(samples.features)["cluster"]
    labels = clusterer.labels(steps[:-1].transform(samples.features))
    costs = clusterer.costs_
    page.section(
        "Clusters",
        "K-prototypes on the inputs, without the strength. These clusters describe the "
        "whole table; the models below fit their own inside each training split. Inputs differ "
        "between clusters by construction, so only the tests on strength are independent of it.",
    )
    figure = figures.clusters(costs, len(clusterer.centres_), samples.measured, labels)
    page.figure("clusters", "The elbow, and the strength in each cluster", figure)
    elbow = [{"clusters": count, "cost": cost} for count, cost in enumerate(costs, start=1)]
    page.table("elbow", "The elbow, as a table", elbow, folded=True)
    profiles = statistics.cluster_profiles(variables, labels)
    page.table("cluster-profiles", "Cluster profiles", profiles)
    normality = statistics.normality(variables, labels)
    page.table("normality", "Normality in each cluster (Shapiro–Wilk)", normality, folded=True)
    differences = statistics.kruskal_wallis(variables, labels)
    page.table("kruskal-wallis", "Do the clusters differ? (Kruskal–Wallis)", differences)
    pairs = statistics.mann_whitney(variables, labels)
    page.table("mann-whitney", "Which pairs differ? (Mann–Whitney U)", pairs, folded=True)


def _add_comparison(page: Page, groups: list[Scores]) -> None:
    page.section(
        "Models",
        "Every recipe sees the same splits. Random splits, as in the papers, put one mix and one "
        "laboratory on both sides. New concrete meets the error on unseen studies or mixes.",
    )
    compared = [[scores[name] for name in COMPARED] for scores in groups]
    page.figure(
        "models", "Held-out error", figures.errors([s for group in compared for s in group])
    )
    for scores in compared:
        splits = scores[0].splits
        page.table(f"models-{splits.kind}", f"Error over {splits.method}", _rows(scores))
    for by_label in groups:
        splits = by_label["stack"].splits
        is_unseen = splits.kind != "monte-carlo"
        figure = figures.predicted_against_measured([by_label[n] for n in _PLOTTED], is_unseen)
        rows = splits.method if is_unseen else f"the first of {splits.method}"
        caption = f"Predicted against measured, on {rows}. The dotted lines are ±20%."
        page.figure(f"predicted-{splits.kind}", caption, figure)
    page.figure("error-bands", "Relative error", figures.error_bands(compared))


def _add_training_rows(page: Page, scores: Scores) -> None:
    figure = figures.predicted_against_measured(list(scores.values()), unseen=False)
    caption = (
        f"Predicted against measured, on {scores['stack'].splits.method}. "
        "The models were fitted to these rows, so this is no measure of their accuracy."
    )
    page.figure("predicted-training", caption, figure)


def _add_variations(page: Page, random: Scores) -> None:
    page.section("ConvGRU's variations", f"On the same {random['convgru'].splits.method}.")
    counts = [random[label] for label in ("convgru", *map(clusters_label, CLUSTER_COUNTS))]
    page.table("cluster-count", "Sensitivity to the number of clusters", _rows(counts))
    poolings = [random[pooling_label(pooling)] for pooling in POOLINGS]
    page.table(
        "pooling", "Ways to combine the GRU's states; convgru flattens them", _rows(poolings)
    )


def _add_explanations(page: Page, explained: dict[str, Explained]) -> None:
    page.section(
        "Explanations",
        "SHAP values of the fits to the first random split. They show what a model has learnt "
        "from this table, which is not always a cause.",
    )
    for name, found in explained.items():
        # shap jitters its dots with numpy's global generator, and warns of that itself.
        with warnings.catch_warnings(action="ignore"):
            for kind, figure in figures.shap_plots(found):
                caption = f"{name}, by {found.method} on {len(found.values)} rows: "
                caption += _SHAP_CAPTIONS[kind]
                page.figure(f"shap-{name}-{kind}", caption, figure)
        means = zip(found.names, np.abs(found.values).mean(axis=0), strict=True)
        rows = [{"feature": feature, "mean_abs_shap_mpa": mean} for feature, mean in means]
        page.table(f"shap-{name}", f"{name}: mean absolute SHAP values", rows, folded=True)


def _rows(scores: Sequence[Score]) -> statistics.Records:
    return [{k: v for k, v in score.summary().items() if k != "split"} for score in scores]


def _rmse(score: Score) -> float:
    return float(score.by_split("rmse_mpa").mean())


def _best(scores: Scores, names: Sequence[str]) -> Score:
    return min((scores[name] for name in names), key=_rmse)


def _findings(groups: list[Scores]) -> list[str]:
    findings = []
    for scores in groups:
        best, boosting = _best(scores, COMPARED), _best(scores, BOOSTERS)
        rmse = {name: f"{_rmse(score):.2f}" for name, score in scores.items()}
        findings.append(
            f"Over {best.splits.method}, {best.label} has the least mean RMSE, "
            f"{rmse[best.label]} MPa. The stack has {rmse['stack']}, the best booster "
            f"({boosting.label}) {rmse[boosting.label]}, and ConvGRU {rmse['convgru']}, "
            f"or {rmse['cl-convgru']} with the cluster label. Tuned for unseen studies, the stack "
            f"has {rmse['tuned-stack']} and ConvGRU {rmse['tuned-convgru']}."
        )
    return findings


def _facts(plan: StudyPlan) -> dict[str, str]:
    data = plan.samples.provenance()
    changes = [
        f"{name}.{key}={value}"
        for name, recipe in plan.chosen.items()
        for key, value in (recipe.settings | recipe.grid).items()
    ]
    facts = {
        "Rows": f"{data.rows}, from {data.studies} studies" if data.studies else str(data.rows),
        "Strength basis": data.basis,
        "Data credit": "; ".join(data.credits),
        "Data fingerprint": data.fingerprint,
        "Own settings": ", ".join(changes),
        "Made with": f"Pulsecrete {__version__}, seed {plan.seed}",
    }
    return {name: value for name, value in facts.items() if value}
