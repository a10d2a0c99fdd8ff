"""The Mix page's second half: from a plant's batches and materials to a designed mix."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from flask import Blueprint, current_app, render_template, request, url_for

from pulsecrete.core.api import Estimates, PulsecreteError, cols
from pulsecrete.plants.api import (
    CLASS_NAMES,
    MATERIALS,
    STANDARD_AGE,
    USUAL_AIR,
    Design,
    Mix,
    OutOfReachError,
    Plant,
    require_mixes,
)
from pulsecrete.sheets.api import write_records
from pulsecrete.structures.report.api import Plot
from pulsecrete_devices.web.design_form import (
    LABELS,
    LIMIT_COLUMNS,
    MATERIAL_FIGURES,
    VOICE,
    DesignForm,
)
from pulsecrete_devices.web.mix import REPLACEMENT_LABEL
from pulsecrete_devices.web.models import chosen_model
from pulsecrete_devices.web.scratch import scratch

pages = Blueprint("design", __name__)

_TOTALS = {"cost": "Cost per m³", "co2": "CO₂ (kg/m³)"}


@pages.get("/mix/design")
def form() -> str:
    return _page(DesignForm({}))


@pages.post("/mix/design")
def design() -> Any:
    typed = DesignForm(request.form)
    model = chosen_model(request.form.get("model", "rac"))
    try:
        typed.take_files(request.files, model)
        require_mixes(model.file)
        site = typed.site(model)
        found, shortfall = typed.design(model, site), ""
    except OutOfReachError as error:
        found, shortfall = error.design, error.words(VOICE)
    except PulsecreteError as error:
        return _page(typed, problem=typed.in_users_names(error.words(VOICE))), 400
    total = found.minimised
    return _page(
        typed,
        design=found,
        site=site,
        shortfall=shortfall,
        trade_off=_plot(_TOTALS[total], found.trade_off, found, lambda mix: mix.total(total)),
        replacement=_plot(
            REPLACEMENT_LABEL, found.replacement, found, lambda mix: 100 * mix.recycled_share
        ),
        downloads=_downloads(found, site),
    )


def _page(typed: DesignForm, **results: Any) -> str:
    return render_template(
        "design.html",
        typed=typed,
        models=[(name, name) for name in current_app.config["MODELS"].of_mixes()],
        classes=[(name, name) for name in CLASS_NAMES],
        usual={cols.AGE: f"{STANDARD_AGE:g}", "air": f"{USUAL_AIR:g}"},
        materials=MATERIALS,
        labels=LABELS,
        figures=MATERIAL_FIGURES,
        limit_columns=LIMIT_COLUMNS,
        totals=_TOTALS,
        voice=VOICE,
        **results,
    )


def _plot(label: str, mixes: list[Mix], design: Design, of: Callable[[Mix], float]) -> Plot | None:
    if len(mixes) < 2:
        return None
    strength, lower, upper, status, cores, _ = zip(*(mix.estimate for mix in mixes), strict=True)
    numbers = np.array([strength, lower, upper])
    estimates = Estimates(numbers[0], numbers[1], numbers[2], np.array(status), np.array(cores))
    across = list(map(of, mixes))
    plot = Plot(label)
    plot.add_band("designed", np.array(across), estimates)
    plot.add_line("line", np.array([min(across), max(across)]), np.full(2, design.target.mpa))
    if design.mixes:
        plot.add_point(design.best.choice, of(design.best), design.best.estimate.lower_mpa)
    return plot


def _downloads(design: Design, site: Plant | None) -> dict[str, str]:
    """The address of each table as the command writes it, and of the calibration."""
    tables = {
        "mixes.csv": [mix.to_dict() for mix in design.mixes],
        "trade-off.csv": [mix.to_dict() for mix in design.trade_off],
        "replacement.csv": [mix.to_dict() for mix in design.replacement],
        "trial-batches.csv": [mix.as_batch() for mix in design.trial_batches],
    }
    addresses: dict[str, str] = {}

    def offer(name: str) -> Path:
        file = scratch().new(name)
        addresses[name] = url_for("score.result", token=file.token)
        return file.path

    for name, records in tables.items():
        if records:
            write_records(records, "csv", offer(name))
    if site:
        site.save(offer("plant.json"))
    return addresses
