"""The mix page: a form built from any model's own inputs, for up to three cases side by side."""

from typing import NamedTuple

import numpy as np
from flask import Blueprint, render_template, request

from pulsecrete import Model
from pulsecrete.core.api import Column, Estimate, Floats, Input, InputError, Interval, cols
from pulsecrete.plants.api import COARSE, MATERIALS, RECYCLED_SHARE, Plant, replaced, varied
from pulsecrete.structures.report.api import Plot
from pulsecrete_devices.web.forms import notation_of, settled_number
from pulsecrete_devices.web.kept_plant import kept_plant, plants_model
from pulsecrete_devices.web.models import chosen_model
from pulsecrete_devices.web.rendering import VOICE, caption, in_words

pages = Blueprint("mix", __name__)

CASES = ("A", "B", "C")
REPLACEMENT_LABEL = "Recycled share of the coarse aggregate (%)"
_REPLACEMENT = RECYCLED_SHARE.name
_NOTICEABLE_MPA = 0.05
_POINTS = 101

Cells = dict[str, str]


class _Driver(NamedTuple):
    label: str
    effect_mpa: float
    value: str = ""
    typical: str = ""


class _Result(NamedTuple):
    estimate: Estimate
    baseline_mpa: float
    drivers: list[_Driver]  # with the baseline, they add up to the estimate


class _Sweep(NamedTuple):
    entered: float
    values: Floats
    changed: dict[str, Floats]  # the inputs that differ along it


@pages.get("/mix")
def mix() -> str:
    name = request.args.get("model") or plants_model()
    model = chosen_model(name)
    kept = kept_plant(model)
    plant = None if request.args.get("calibration") == "none" else kept
    site = plant.site if plant else None
    inputs = model.metadata.inputs
    columns = {column.name: column for column in model.task.inputs}
    # These include other models' inputs, which the form carries for a change back.
    typed = {f: text.strip() for f, text in request.args.items() if f.partition(".")[0] in CASES}
    cases, problems = _read_cases(typed, inputs, columns)
    axes = _axes(model, columns)
    against = _axis(request.args.get("against", ""), axes)
    readable = {} if problems else cases
    results = {case: _result(model, site, cells, columns) for case, cells in readable.items()}
    effects = [abs(driver.effect_mpa) for found in results.values() for driver in found.drivers]
    return render_template(
        "mix.html",
        name=name,
        model=model,
        has_plant=kept is not None,
        plant=plant,
        cases=CASES,
        columns=columns,
        typed=typed,
        problems=problems,
        results=results,
        largest_effect=max(effects, default=0),
        axes=axes,
        varied=against,
        keeps_volume=_how_volume_is_kept(model, against),
        plot=_curves(model, site, cases, results, against, axes[against]) if against else None,
    )


def _read_cases(
    typed: Cells, inputs: tuple[Input, ...], columns: dict[str, Column]
) -> tuple[dict[str, Cells], dict[str, str]]:
    """Each case that has a value, and what is wrong with any field.

    An empty cell of a later case follows the first, so only the differences need typing.
    """
    notation = notation_of(typed)
    cases: dict[str, Cells] = {}
    problems = {}
    for case in CASES:
        own = {e.name: cell for e in inputs if (cell := typed.get(f"{case}.{e.name}"))}
        for name in [e.name for e in inputs if e.name in own and not e.categories]:
            try:
                own[name] = settled_number(own[name], columns[name], notation)
            except InputError as error:
                problems[f"{case}.{name}"] = error.words(VOICE)
        if own:
            cases[case] = {entry.name: "" for entry in inputs} | cases.get(CASES[0], {}) | own
    return cases, problems


def _axes(model: Model, columns: dict[str, Column]) -> dict[str, str]:
    """What strength can be plotted against, with its label. One share stands for two aggregates."""
    numeric = (e for e in model.metadata.inputs if not e.categories and e.range[0] < e.range[1])
    axes = {entry.name: caption(columns[entry.name]) for entry in numeric}
    if not all(name in axes and _is_amount(model, name) for name in COARSE):
        return axes
    others = {name: label for name, label in axes.items() if name not in COARSE}
    return {_REPLACEMENT: REPLACEMENT_LABEL} | others


def _axis(asked: str, axes: dict[str, str]) -> str:
    """The one that is asked for, or else the usual one. Empty if there is none."""
    wanted = (asked, _REPLACEMENT if asked in COARSE else "", cols.VELOCITY.name, cols.AGE, *axes)
    return next((name for name in wanted if name in axes), "")


def _how_volume_is_kept(model: Model, against: str) -> str:
    if against == _REPLACEMENT:
        return "recycled aggregate takes the place of natural"
    return "the aggregates give or take the room" if _is_amount(model, against) else ""


def _result(model: Model, site: Plant | None, cells: Cells, columns: dict[str, Column]) -> _Result:
    """The inputs explain the model's own estimate. What a calibration adds is one more driver."""
    explained = model.explain(cells)
    estimate = explained.estimates.at(0)
    typical_rows = np.array(model.metadata.background, dtype=float)
    drivers = []
    for entry, typical in zip(model.metadata.inputs, typical_rows.T, strict=True):
        effect, column = float(explained.contributions_mpa[entry.name][0]), columns[entry.name]
        if abs(effect) >= _NOTICEABLE_MPA:
            shown = _entered(entry, cells[entry.name]), _typical(column, typical)
            drivers.append(_Driver(caption(column), effect, *shown))
    drivers.sort(key=lambda driver: -abs(driver.effect_mpa))
    if site:
        own, estimate = estimate, model.predict(cells, site).at(0)
        if np.isfinite(effect := estimate.strength_mpa - own.strength_mpa):
            drivers.append(_Driver(f"Your plant, and its {site.basis}s", effect))
    return _Result(estimate, explained.baseline_mpa[0], drivers)


def _entered(entry: Input, cell: str) -> str:
    if not cell:
        return "0" if entry.empty == "none" else "unknown"
    return in_words(cell) if entry.categories else f"{float(cell):g}"


def _typical(column: Column, values: Floats) -> str:
    """Of the rows that the effects are measured from: their mean, or their commonest category."""
    known = values[~np.isnan(values)]
    if not len(known):
        return "unknown"
    if column.categories:
        return in_words(column.spelt(float(np.bincount(known.astype(int)).argmax())))
    mean = float(known.mean())
    return f"{mean:.0f}" if abs(mean) >= 10 else f"{mean:.2g}"


def _curves(
    model: Model,
    site: Plant | None,
    cases: dict[str, Cells],
    results: dict[str, _Result],
    against: str,
    label: str,
) -> Plot:
    plot = Plot(label)
    for case, result in results.items():
        sweep = _replacement if against == _REPLACEMENT else _one_input
        entered, values, changed = sweep(model, cases[case], against)
        estimates = model.predict({**cases[case], **changed}, site)
        plot.add_band(f"case-{case}", values, estimates)
        plot.add_point(case, entered, result.estimate.strength_mpa, f"case-{case}")
    return plot


def _replacement(model: Model, cells: Cells, _: str) -> _Sweep:
    mix = _amounts(cells)
    entered = 100 * float(RECYCLED_SHARE.of(mix))
    percent = _around(entered, (0, 100))
    return _Sweep(entered, percent, _as_columns(replaced(mix, percent / 100), cells))


def _one_input(model: Model, cells: Cells, name: str) -> _Sweep:
    entry = next(entry for entry in model.metadata.inputs if entry.name == name)
    entered = float(cells[name] or (0 if entry.empty == "none" else "nan"))
    values = _around(entered, entry.range, entry.limits)
    if not _is_amount(model, name):
        return _Sweep(entered, values, {name: values})
    return _Sweep(entered, values, _as_columns(varied(_amounts(cells), name, values), cells))


def _around(entered: float, span: Interval, limits: Interval = (0, 100)) -> Floats:
    """Values across the span, with the entered one among them unless it would be refused."""
    values = np.linspace(*span, _POINTS)
    return np.sort(np.append(values, entered)) if limits[0] <= entered <= limits[1] else values


def _is_amount(model: Model, name: str) -> bool:
    return model.task.has_mix_amounts and name in MATERIALS


def _amounts(cells: Cells) -> Floats:
    return np.nan_to_num([float(cells.get(name) or 0) for name in MATERIALS])


def _as_columns(mixes: Floats, cells: Cells) -> dict[str, Floats]:
    return {name: values for name, values in zip(MATERIALS, mixes.T, strict=True) if name in cells}
