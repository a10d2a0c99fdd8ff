"""The Mix page's second half: from a plant's batches and materials to a designed mix."""

from collections.abc import Callable
from typing import Any

import numpy as np
from flask import (
    Blueprint,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)

from pulsecrete import Model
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
    mix_page,
    require_mixes,
)
from pulsecrete.sheets.api import write_records
from pulsecrete.structures.report.api import PRINT_SCRIPT, Plot
from pulsecrete_devices.record.plants import StoredDesign
from pulsecrete_devices.web.context import ID, station
from pulsecrete_devices.web.design_form import (
    IN_RECORD,
    LABELS,
    LIMIT_COLUMNS,
    MATERIAL_FIGURES,
    VOICE,
    DesignForm,
)
from pulsecrete_devices.web.design_history import history_plot
from pulsecrete_devices.web.kept_plant import USUAL_MODEL, calibrated, kept_plant, plants_model
from pulsecrete_devices.web.mix import REPLACEMENT_LABEL
from pulsecrete_devices.web.models import chosen_model
from pulsecrete_devices.web.scratch import scratch

pages = Blueprint("design", __name__)

_USUAL_LIMITS = ("recycled_share", "water_binder_ratio")
_TOTALS = {"cost": "Cost per m³", "co2": "CO₂ (kg/m³)"}


@pages.get("/mix/design")
def form() -> str:
    return _page(_kept_form())


@pages.post("/mix/design")
def design() -> Any:
    typed = DesignForm(request.form)
    model = chosen_model(request.form.get("model", USUAL_MODEL))
    try:
        require_mixes(model.file)
        site = _keep_plant(typed, model)
        if "keep" in request.form or ("read" in request.form and not typed.has_target):
            return _page(typed, is_kept=True)
        found, shortfall = typed.design(model, site, current_app.config["EXPOSURE_TABLE"]), ""
    except OutOfReachError as error:
        found, shortfall = error.design, error.words(VOICE)
    except PulsecreteError as error:
        return _page(typed, problem=typed.in_users_names(error.words(VOICE))), 400
    total = found.minimised
    return _page(
        typed,
        design=found,
        stored=_keep_design(model, site, found, typed["plant"]) if found.mixes else None,
        site=site,
        shortfall=shortfall,
        trials=[mix.to_dict() for mix in found.trial_batches],
        trade_off=_plot(_TOTALS[total], found.trade_off, found, lambda mix: mix.total(total)),
        replacement=_plot(
            REPLACEMENT_LABEL, found.replacement, found, lambda mix: 100 * mix.recycled_share
        ),
        downloads=_downloads(found),
    )


@pages.get(f"/mix/designs/<{ID}:design_id>")
def stored(design_id: int) -> str:
    return _page(_kept_form(), stored=_stored(design_id))


@pages.get(f"/mix/designs/<{ID}:design_id>/<{ID}:row>")
def printed(design_id: int, row: int) -> str:
    to_print = _stored(design_id).pages
    if not 1 <= row <= len(to_print):
        abort(404, "The design has no such mix.")
    way_back = url_for(".stored", design_id=design_id, _anchor="results")
    return to_print[row - 1].render(way_back=way_back, print_script=PRINT_SCRIPT)


@pages.post(f"/mix/designs/<{ID}:design_id>/remove")
def remove_design(design_id: int) -> Any:
    record = station().record
    with record.changing():
        record.plant.remove_design(design_id)
    return redirect(url_for(".form"), 303)


@pages.post("/mix/batches/remove")
def remove_batches() -> Any:
    record = station().record
    with record.changing():
        record.plant.remove_batches()
    return redirect(url_for(".form"), 303)


@pages.get("/mix/plant.json")
def calibration() -> Any:
    plant = kept_plant(chosen_model(plants_model()))
    if plant is None or plant.site is None:
        abort(404, "The record has no batches to calibrate with.")
    file = scratch().new("plant.json")
    plant.site.save(file.path)
    return send_file(file.path, as_attachment=True, download_name=file.name)


def _kept_form() -> DesignForm:
    return DesignForm(station().record.plant.fields() | {"kept_batches": IN_RECORD})


def _stored(design_id: int) -> StoredDesign:
    return station().record.plant.design(design_id) or abort(404, "There is no such design.")


def _keep_plant(typed: DesignForm, model: Model) -> Plant | None:
    """The calibration to design with. The fields are kept even if a file is refused."""
    record, chosen = station().record, None
    try:
        typed.take_files(request.files, model)
        chosen = typed.chosen_batches(model, record.plant.batches())
    finally:
        fields = typed.lasting_fields
        if chosen is None:  # the specimens stay those of the batches that are kept
            fields["basis"] = record.plant.fields().get("basis", "")
        with record.changing():
            record.plant.keep_fields(fields)
            if chosen:
                record.plant.keep_batches(chosen)
    return calibrated(model, chosen.results) if chosen else None


def _keep_design(model: Model, site: Plant | None, found: Design, plant_name: str) -> StoredDesign:
    to_print = [mix_page(model.file, site, found, mix, plant_name) for mix in found.mixes]
    record = station().record
    with record.changing():
        design_id = record.plant.add_design([mix.to_dict() for mix in found.mixes], to_print)
    return _stored(design_id)


def _estimate_address(mix: dict[str, Any]) -> str:
    """Of the mix as case A. It is calibrated only if the design was."""
    cells: dict[str, Any] = {f"A.{n}": f"{mix[n]:g}" for n in (*MATERIALS, cols.AGE) if n in mix}
    return url_for("mix.mix", **cells, calibration=None if mix["cores"] else "none")


def _page(typed: DesignForm, **results: Any) -> str:
    offered = current_app.config["MODELS"]
    return render_template(
        "design.html",
        typed=typed,
        plant=kept_plant(chosen_model(plants_model())),
        designs=station().record.plant.designs(),
        history_plot=history_plot,
        estimate_address=_estimate_address,
        in_record=IN_RECORD,
        models=[(name, offered.title(name)) for name in offered.of_mixes()],
        classes=[(name, name) for name in CLASS_NAMES],
        usual={cols.AGE: f"{STANDARD_AGE:g}", "air": f"{USUAL_AIR:g}"},
        materials=MATERIALS,
        labels=LABELS,
        figures=MATERIAL_FIGURES,
        usual_limits=[column for column in LIMIT_COLUMNS if column.name in _USUAL_LIMITS],
        other_limits=[column for column in LIMIT_COLUMNS if column.name not in _USUAL_LIMITS],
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


def _downloads(design: Design) -> dict[str, str]:
    """The address of each table as the command writes it."""
    tables = {
        "mixes.csv": [mix.to_dict() for mix in design.mixes],
        "trade-off.csv": [mix.to_dict() for mix in design.trade_off],
        "replacement.csv": [mix.to_dict() for mix in design.replacement],
        "trial-batches.csv": [mix.as_batch() for mix in design.trial_batches],
    }
    addresses = {}
    for name, records in tables.items():
        if records:
            file = scratch().new(name)
            write_records(records, "csv", file.path)
            addresses[name] = url_for("score.result", token=file.token)
    return addresses
