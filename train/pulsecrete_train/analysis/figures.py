"""A study's plots. Shape, position or shade carries the meaning, so that they print in grey."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
import shap
from matplotlib import pyplot
from matplotlib.figure import Figure

from pulsecrete.core.api import Floats, Ints
from pulsecrete_train.analysis.explanations import CLUSTER, Explained
from pulsecrete_train.analysis.statistics import STRENGTH, Variables, by_cluster, known, varies
from pulsecrete_train.evaluation.scores import Score

INK, PALE, ACCENT = "#1f4e79", "#a9c4de", "#c55a11"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a user's header may hold a dollar sign
    "axes.formatter.useoffset": False,
    "savefig.dpi": 170,
}
_WIDTH = 8.0
_MOST_BARS = 15
_MOST_DEPENDENCE_PLOTS = 6
# Of the first kind of split, and of the second.
_MARKS: tuple[dict[str, Any], ...] = (
    {"fmt": "o", "color": INK, "markerfacecolor": INK},
    {"fmt": "s", "color": ACCENT, "markerfacecolor": "white"},
)
_SHAP_LABEL = "SHAP value (MPa)"
_SHADES = matplotlib.colors.LinearSegmentedColormap.from_list("shades", ["#f2b134", "#15315b"])


def distributions(variables: Variables) -> Figure:
    figure, axes = _panels(len(variables), 3, 1.9)
    for axis, (name, values) in zip(axes, variables.items(), strict=True):
        axis.hist(known(values), bins=25, color=PALE, edgecolor=INK, linewidth=0.4)
        axis.set(xlabel=name, ylabel="Rows")
    return figure


def correlation_matrix(names: Sequence[str], matrix: Floats, method: str) -> Figure:
    figure, (axis,) = _panels(1, 1, 6.3)
    image = axis.imshow(matrix, cmap="RdBu", vmin=-1, vmax=1)
    axis.set_xticks(range(len(names)), names, rotation=40, ha="right")
    axis.set_yticks(range(len(names)), names)
    for (row, column), value in np.ndenumerate(matrix):
        text = "n/a" if np.isnan(value) else f"{value:.2f}"
        colour = "white" if abs(value) > 0.6 else "black"
        axis.text(
            column, row, text, ha="center", va="center", color=colour, size=min(9, 95 / len(names))
        )
    figure.colorbar(image, label=f"{method} correlation", shrink=0.8)
    return figure


def clusters(costs: Floats, chosen: int, measured: Floats, labels: Ints) -> Figure:
    figure, (left, right) = _panels(2, 2, 3.0)
    left.plot(range(1, len(costs) + 1), costs, "o-", color=INK)
    left.axvline(chosen, color=ACCENT, linestyle="--", label=f"chosen: {chosen}")
    left.set(xlabel="Clusters", ylabel="K-prototypes cost")
    left.legend(frameon=False)
    groups = by_cluster(measured, labels)
    ticks = [f"{cluster}\n{len(values)} rows" for cluster, values in groups.items()]
    right.boxplot(list(groups.values()), tick_labels=ticks, flierprops={"markersize": 2})
    right.set(xlabel="Cluster", ylabel=STRENGTH)
    return figure


def errors(scores: Sequence[Score]) -> Figure:
    """RMSE and MAE of each recipe under each split, with the spread over splits."""
    labels = list(dict.fromkeys(score.label for score in scores))
    methods = list(dict.fromkeys(score.splits.method for score in scores))
    figure, axes = _panels(2, 2, 1.3 + 0.28 * len(labels), sharey=True)
    for axis, metric, name in zip(axes, ("rmse_mpa", "mae_mpa"), ("RMSE", "MAE"), strict=True):
        for index, method in enumerate(methods):
            found = {s.label: s.by_split(metric) for s in scores if s.splits.method == method}
            axis.errorbar(
                [values.mean() for values in found.values()],
                [labels.index(label) + 0.2 * index - 0.1 * (len(methods) - 1) for label in found],
                xerr=[values.std(ddof=1) for values in found.values()],
                markersize=4,
                label=method,
                **_MARKS[index],
            )
        axis.set(xlabel=f"{name} (MPa), mean ± SD over splits", xlim=(0, None))
        axis.grid(axis="x", color="0.9")
    axes[0].set_yticks(range(len(labels)), labels)
    axes[0].invert_yaxis()
    _add_legend(figure, axes[0], columns=2)
    return figure


def predicted_against_measured(scores: Sequence[Score], unseen: bool) -> Figure:
    """Every fold of an unseen split together, or the first of the random splits, which overlap."""
    figure, axes = _panels(len(scores), 3, 2.9)
    for axis, score in zip(axes, scores, strict=True):
        parts = slice(None) if unseen else slice(1)
        measured, estimated = np.hstack(score.measured[parts]), np.hstack(score.estimated[parts])
        top = 1.05 * max(measured.max(), estimated.max())
        axis.scatter(measured, estimated, s=6, color=INK, alpha=0.5, linewidths=0)
        for slope, line in ((1, "-"), (0.8, ":"), (1.2, ":")):
            axis.plot([0, top], [0, slope * top], line, color="black", linewidth=0.7)
        rmse = np.sqrt(np.mean((measured - estimated) ** 2))
        axis.set(xlim=(0, top), ylim=(min(0, estimated.min()), top), aspect="equal")
        axis.set(xlabel="Measured (MPa)", ylabel="Predicted (MPa)")
        axis.set_title(f"{score.label}: RMSE {rmse:.1f} MPa", size=9)
    return figure


def error_bands(groups: Sequence[Sequence[Score]]) -> Figure:
    """One panel per split."""
    figure, axes = _panels(len(groups), len(groups), 1.3 + 0.24 * len(groups[0]), sharey=True)
    bands = {"within 10%": INK, "10 to 20%": PALE, "over 20%": "white"}
    for axis, scores in zip(axes, groups, strict=True):
        shares = np.array([list(score.bands().values()) for score in scores])
        starts = shares.cumsum(axis=1) - shares
        for index, (name, colour) in enumerate(bands.items()):
            labels = [score.label for score in scores]
            axis.barh(
                labels,
                shares[:, index],
                left=starts[:, index],
                color=colour,
                label=name,
                edgecolor=INK,
                linewidth=0.5,
            )
        axis.set(xlabel="Share of held-out rows (%)", xlim=(0, 100))
        axis.set_title(scores[0].splits.method, size=9)
    axes[0].invert_yaxis()
    _add_legend(figure, axes[0], columns=3)
    return figure


def shap_plots(explained: Explained) -> Iterator[tuple[str, Figure]]:
    """The bar, summary and dependence plots, drawn by shap."""
    names = explained.names
    values = shap.Explanation(explained.values, data=explained.features, feature_names=names)
    height = 1.0 + 0.28 * min(len(names), _MOST_BARS)

    figure, (axis,) = _panels(1, 1, height)
    shap.plots.bar(values, max_display=_MOST_BARS, ax=axis, show=False)
    axis.set_xlabel("Mean absolute SHAP value (MPa)")
    for bar in axis.patches:
        bar.set_facecolor(INK)
    yield "bar", _restyled(figure)

    figure, (axis,) = _panels(1, 1, height)
    shap.plots.beeswarm(
        values, max_display=_MOST_BARS, color=_SHADES, ax=axis, plot_size=None, show=False
    )
    axis.set_xlabel(_SHAP_LABEL)
    yield "summary", _restyled(figure)

    ranked = np.argsort(-np.abs(explained.values).mean(axis=0))
    shown = [index for index in ranked if varies(known(explained.features[:, index]))]
    shown = shown[:_MOST_DEPENDENCE_PLOTS]
    figure, axes = _panels(max(len(shown), 1), 3, 2.3)
    for axis, index in zip(axes, shown, strict=False):
        shap.plots.scatter(
            values[:, int(index)],
            color=INK,
            hist=False,
            x_jitter=0,
            dot_size=9,
            ax=axis,
            show=False,
        )
        axis.set_ylabel(_SHAP_LABEL)
    yield "dependence", _restyled(figure)

    if CLUSTER in names[1:]:
        yield "cluster", _cluster_effect(explained, values)


def _cluster_effect(explained: Explained, values: shap.Explanation) -> Figure:
    """As in the LWAC paper: the label's own effect, against velocity or else the leading input."""
    leading = int(np.abs(explained.values[:, :-1]).mean(axis=0).argmax())
    index = next((i for i, name in enumerate(explained.names) if "velocity" in name), leading)
    figure, (axis,) = _panels(1, 1, 3.0)
    labels = explained.features[:, -1]
    for label, marker in zip(np.unique(labels), "os^Dv<>Ph", strict=False):
        rows = labels == label
        axis.scatter(
            values.data[rows, index],
            values.values[rows, -1],
            s=14,
            marker=marker,
            label=f"cluster {label:.0f}",
        )
    axis.set(xlabel=explained.names[index], ylabel="SHAP value of the cluster (MPa)")
    axis.legend(frameon=False)
    return figure


def _add_legend(figure: Figure, axis: Any, columns: int) -> None:
    """One for all panels, from the marks of one."""
    entries = axis.get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper right", ncols=columns, frameon=False)


def _restyled(figure: Figure) -> Figure:
    """Undo shap's large type."""
    for axis in figure.axes:
        axis.tick_params(labelsize=9)
    for text in figure.findobj(matplotlib.text.Text):
        text.set(fontsize=9, color="black")
    return figure


def _panels(count: int, across: int, height: float, **sharing: Any) -> tuple[Figure, list[Any]]:
    down = math.ceil(count / across)
    figure, axes = pyplot.subplots(
        down,
        across,
        figsize=(_WIDTH, height * down),
        layout="constrained",
        squeeze=False,
        **sharing,
    )
    for spare in axes.ravel()[count:]:
        spare.remove()
    return figure, list(axes.ravel()[:count])
