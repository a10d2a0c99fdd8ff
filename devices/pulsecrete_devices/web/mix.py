"""The mix page: a form built from any model's own inputs, for up to three cases side by side."""

from functools import lru_cache
from typing import Any

import numpy as np
from flask import Blueprint, abort, current_app, render_template, request

from pulsecrete.model import Model, load
from pulsecrete.modelfile.metadata import Input
from pulsecrete.report.plots import Plot
from pulsecrete_devices.web.rendering import VOICE

pages = Blueprint("mix", __name__)

CASES = "ABC"
_load = lru_cache(maxsize=2)(load)


def chosen_model(name: str) -> Model:
    """One of the models that the station offers."""
    offered = current_app.config["MODELS"]
    return _load(offered[name]) if name in offered else abort(404, "There is no such model.")


@pages.get("/mix")
def mix() -> str:
    name = request.args.get("model", "rac")
    model = chosen_model(name)
    inputs = model.metadata.inputs
    typed = {c: {e.name: request.args.get(f"{c}.{e.name}", "") for e in inputs} for c in CASES}
    cases = {case: cells for case, cells in typed.items() if any(cells.values())}
    # An empty cell of a later case follows the first, so only the differences need typing.
    cases = {
        c: {n: text or typed["A"][n] for n, text in cells.items()} for c, cells in cases.items()
    }
    numeric = {e.name: e for e in inputs if not e.categories and e.range[0] < e.range[1]}
    varied = numeric.get(request.args.get("against", "")) or _usual_axis(numeric)
    results = {case: _result(model, cells) for case, cells in cases.items()}
    return render_template(
        "mix.html", name=name, model=model, typed=typed, results=results, numeric=numeric,
        varied=varied, plot=_curves(model, cases, varied) if varied else None,
    )  # fmt: skip


def _usual_axis(numeric: dict[str, Input]) -> Input | None:
    return (
        numeric.get("velocity_m_s") or numeric.get("age_days") or next(iter(numeric.values()), None)
    )


def _result(model: Model, cells: dict[str, str]) -> dict[str, Any]:
    explained = model.explain(cells)
    effects = [(name, float(values[0])) for name, values in explained.contributions_mpa.items()]
    drivers = sorted((e for e in effects if abs(e[1]) >= 0.05), key=lambda effect: -abs(effect[1]))
    estimate = explained.estimates.at(0).to_dict(VOICE)
    return estimate | {"baseline_mpa": explained.baseline_mpa[0], "drivers": drivers}


def _curves(model: Model, cases: dict[str, dict[str, str]], varied: Input) -> Plot:
    plot = Plot(f"{varied.name} ({varied.unit})" if varied.unit else varied.name)
    values = np.linspace(*varied.range, 90)
    for case, cells in cases.items():
        plot.add_band(f"case-{case}", values, model.predict({**cells, varied.name: values}))
    return plot
