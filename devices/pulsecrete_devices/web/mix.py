"""The mix page: a form built from any model's own inputs, for up to three cases side by side."""

from typing import NamedTuple

import numpy as np
from flask import Blueprint, render_template, request

from pulsecrete import Model
from pulsecrete.core.api import Column, Estimate, Floats, Input, InputError, Interval, cols
from pulsecrete.plants.api import COARSE, MATERIALS, RECYCLED_SHARE, replaced, varied
from pulsecrete.structures.report.api import Plot
from pulsecrete_devices.web.forms import notation_of, settled_number
from pulsecrete_devices.web.models import chosen_model
from pulsecrete_devices.web.rendering import VOICE, caption

pages = Blueprint("mix", __name__)

CASES = ("A", "B", "C")
REPLACEMENT_LABEL = "Recycled share of the coarse aggregate (%)"
_REPLACEMENT = RECYCLED_SHARE.name
_NOTICEABLE_MPA = 0.05
_POINTS = 101

Cells = dict[str, str]


class _Result(NamedTuple):
    estimate: Estimate
    baseline_mpa: float
    drivers: list[tuple[str, float]]  # inputs and their effects, the largest first


class _Sweep(NamedTuple):
    entered: float
    values: Floats
    changed: dict[str, Floats]  # the inputs that differ along it


@pages.get("/mix")
def mix() -> str:
    name = request.args.get("model", "rac")
    model = chosen_model(name)
    inputs = model.metadata.inputs
    columns = {column.name: column for column in model.task.inputs}
    # These include other models' inputs, which the form carries for a change back.
    typed = {f: text.strip() for f, text in request.args.items() if f.partition(".")[0] in CASES}
    cases, problems = _read_cases(typed, inputs, columns)
    axes = _axes(model, columns)
    against = _axis(request.args.get("against", ""), axes)
    results = {} if problems else {case: _result(model, cells) for case, cells in cases.items()}
    effects = [abs(effect) for result in results.values() for _, effect in result.drivers]
    return render_template(
        "mix.html",
        name=name,
        model=model,
        cases=CASES,
        columns=columns,
        typed=typed,
        problems=problems,
        results=results,
        largest_effect=max(effects, default=0),
        axes=axes,
        varied=against,
        keeps_volume=_how_volume_is_kept(model, against),
        plot=_curves(model, cases, results, against, axes[against]) if against else None,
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


def _result(model: Model, cells: Cells) -> _Result:
    explained = model.explain(cells)
    effects = [(name, float(values[0])) for name, values in explained.contributions_mpa.items()]
    drivers = [(name, effect) for name, effect in effects if abs(effect) >= _NOTICEABLE_MPA]
    drivers.sort(key=lambda driver: -abs(driver[1]))
    return _Result(explained.estimates.at(0), explained.baseline_mpa[0], drivers)


def _curves(
    model: Model, cases: dict[str, Cells], results: dict[str, _Result], against: str, label: str
) -> Plot:
    plot = Plot(label)
    for case, result in results.items():
        sweep = _replacement if against == _REPLACEMENT else _one_input
        entered, values, changed = sweep(model, cases[case], against)
        estimates = model.predict({**cases[case], **changed})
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
