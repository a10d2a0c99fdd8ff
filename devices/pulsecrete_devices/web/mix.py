"""The mix page: a form built from any model's own inputs, for up to three cases side by side."""

from typing import NamedTuple

import numpy as np
from flask import Blueprint, render_template, request

from pulsecrete.errors import InputError
from pulsecrete.model import Model
from pulsecrete.modelfile.metadata import Input
from pulsecrete.prediction.estimates import Estimate
from pulsecrete.report.plots import Plot
from pulsecrete.tables.numbers import Notation
from pulsecrete.tasks.columns import AGE, Column
from pulsecrete.tasks.pulse import VELOCITY
from pulsecrete_devices.web.forms import decimal_marks, settled_number
from pulsecrete_devices.web.models import chosen_model
from pulsecrete_devices.web.rendering import VOICE, caption

pages = Blueprint("mix", __name__)

CASES = ("A", "B", "C")
_NOTICEABLE_MPA = 0.05

Cells = dict[str, str]


class _Result(NamedTuple):
    estimate: Estimate
    baseline_mpa: float
    drivers: list[tuple[str, float]]  # inputs and their effects, the largest first


@pages.get("/mix")
def mix() -> str:
    name = request.args.get("model", "rac")
    model = chosen_model(name)
    inputs = model.metadata.inputs
    columns = {column.name: column for column in model.task.inputs}
    # These include other models' inputs, which the form carries for a change back.
    typed = {f: text.strip() for f, text in request.args.items() if f.partition(".")[0] in CASES}
    cases, problems = _read_cases(typed, inputs, columns)
    numeric = {e.name: e for e in inputs if not e.categories and e.range[0] < e.range[1]}
    varied = numeric.get(request.args.get("against", "")) or _usual_axis(numeric)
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
        numeric=numeric,
        varied=varied,
        plot=_curves(model, cases, results, varied, columns[varied.name]) if varied else None,
    )


def _read_cases(
    typed: Cells, inputs: tuple[Input, ...], columns: dict[str, Column]
) -> tuple[dict[str, Cells], dict[str, str]]:
    """Each case that has a value, and what is wrong with any field.

    One decimal mark holds for the whole form, as it does for a table. An empty cell of a later
    case follows the first, so only the differences need typing.
    """
    marks = decimal_marks(typed)
    notation = Notation(marks.pop()) if len(marks) == 1 else Notation(point_is_likely=not marks)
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


def _usual_axis(numeric: dict[str, Input]) -> Input | None:
    return numeric.get(VELOCITY.name) or numeric.get(AGE) or next(iter(numeric.values()), None)


def _result(model: Model, cells: Cells) -> _Result:
    explained = model.explain(cells)
    effects = [(name, float(values[0])) for name, values in explained.contributions_mpa.items()]
    drivers = [(name, effect) for name, effect in effects if abs(effect) >= _NOTICEABLE_MPA]
    drivers.sort(key=lambda driver: -abs(driver[1]))
    return _Result(explained.estimates.at(0), explained.baseline_mpa[0], drivers)


def _curves(
    model: Model,
    cases: dict[str, Cells],
    results: dict[str, _Result],
    varied: Input,
    column: Column,
) -> Plot:
    plot = Plot(caption(column))
    for case, result in results.items():
        cells = cases[case]
        entered = float(cells[varied.name] or "nan")
        if np.isnan(entered) and varied.empty == "none":
            entered = 0
        values = np.linspace(*varied.range, 90)
        if np.isfinite(entered + result.estimate.strength_mpa):
            values = np.sort(np.append(values, entered))
        plot.add_band(f"case-{case}", values, model.predict({**cells, varied.name: values}))
        plot.add_point(case, entered, result.estimate.strength_mpa, f"case-{case}")
    return plot
