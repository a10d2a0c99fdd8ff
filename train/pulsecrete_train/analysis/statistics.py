"""The papers' statistics and tests. Each uses the rows in which its values are known."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from pulsecrete.core.api import Floats, Ints, cols
from pulsecrete_train.data.samples import Samples

Records = list[dict[str, Any]]
Variables = dict[str, Floats]

_SHAPIRO_MOST_ROWS = 5000  # above this, scipy's p-value is not accurate


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit.replace('m3', 'm³')})" if unit else name


STRENGTH = with_unit(cols.MEASURED.name, cols.MEASURED.unit)


def numeric_variables(samples: Samples) -> Variables:
    """The numeric inputs that vary, and the strength, by name and unit."""
    columns = zip(samples.inputs, samples.features.T, strict=True)
    found = {with_unit(c.name, c.unit): values for c, values in columns if c.is_number}
    found[STRENGTH] = samples.measured
    return {name: values for name, values in found.items() if varies(known(values))}


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def describe(variables: Variables) -> Records:
    """Sample standard deviation, and bias-corrected skewness and excess kurtosis."""
    return [
        {
            "variable": name,
            "rows": len(values),
            "min": values.min(),
            "max": values.max(),
            "mean": values.mean(),
            "sd": values.std(ddof=1),
            "cv_pct": 100 * values.std(ddof=1) / abs(values.mean()) if values.mean() else np.nan,
            "skewness": stats.skew(values, bias=False),
            "kurtosis": stats.kurtosis(values, bias=False),
        }
        for name, values in zip(variables, map(known, variables.values()), strict=True)
    ]


def correlations(variables: Variables, test: Callable[..., Any]) -> Floats:
    """The matrix of scipy's `spearmanr` or `pearsonr`."""
    columns = list(variables.values())
    matrix = np.eye(len(columns))
    for (i, first), (j, second) in combinations(enumerate(columns), 2):
        both = ~np.isnan(first + second)
        defined = varies(first[both]) and varies(second[both])
        matrix[i, j] = matrix[j, i] = (
            test(first[both], second[both]).statistic if defined else np.nan
        )
    return matrix


def cluster_profiles(variables: Variables, labels: Ints) -> Records:
    return [
        {
            "variable": name,
            "cluster": cluster,
            "rows": len(values),
            "mean": values.mean(),
            "sd": values.std(ddof=1) if len(values) > 1 else np.nan,
            "median": np.median(values),
        }
        for name, column in variables.items()
        for cluster, values in by_cluster(column, labels).items()
    ]


def normality(variables: Variables, labels: Ints) -> Records:
    """Shapiro-Wilk, for each variable within each cluster."""
    records = []
    for name, column in variables.items():
        for cluster, values in by_cluster(column, labels).items():
            stride = math.ceil(len(values) / _SHAPIRO_MOST_ROWS)
            tested = values[::stride]
            w = p = np.nan
            if len(tested) > 2 and varies(tested):
                w, p = stats.shapiro(tested)
            records.append({"variable": name, "cluster": cluster, "w": w, "p": p})
    return records


def kruskal_wallis(variables: Variables, labels: Ints) -> Records:
    records = []
    for name, column in variables.items():
        groups = by_cluster(column, labels).values()
        h, p = stats.kruskal(*groups) if len(groups) > 1 else (np.nan, np.nan)
        records.append({"variable": name, "h": h, "p": p})
    return records


def mann_whitney(variables: Variables, labels: Ints) -> Records:
    """Two-sided tests of each pair of clusters, with Bonferroni's correction for each variable."""
    records = []
    for name, column in variables.items():
        groups = by_cluster(column, labels)
        pairs = list(combinations(groups, 2))
        for first, second in pairs:
            u, p = stats.mannwhitneyu(groups[first], groups[second])
            clusters = f"{first} and {second}"
            corrected = min(p * len(pairs), 1.0)
            records.append(
                {"variable": name, "clusters": clusters, "u": u, "p": p, "p_bonferroni": corrected}
            )
    return records


def by_cluster(column: Floats, labels: Ints) -> dict[int, Floats]:
    """The known values in each cluster that has any. Clusters count from one."""
    groups = {int(label) + 1: known(column[labels == label]) for label in np.unique(labels)}
    return {cluster: values for cluster, values in groups.items() if len(values)}


def varies(values: Floats) -> bool:
    return len(values) > 1 and bool(np.ptp(values))
