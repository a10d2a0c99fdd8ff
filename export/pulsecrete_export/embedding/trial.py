"""Try the C and the portable file against the runtime, without a site and with a made-up one."""

import math

import numpy as np

from pulsecrete import Model
from pulsecrete.calibration.api import Calibration, seal
from pulsecrete.core.api import CheckFailedError, Floats, Transmission, cols, open_session
from pulsecrete.plants.api import Batches, BatchResult, Plant
from pulsecrete.structures.api import Core, Cores, Site
from pulsecrete_export.embedding.judging import (
    ANSWERS,
    DEVICE_TOLERANCE_MPA,
    columns_of,
    compare,
    runtime_answers,
)
from pulsecrete_export.embedding.native import NativeModel
from pulsecrete_export.embedding.portable import SITE
from pulsecrete_export.embedding.vectors import hard_rows
from pulsecrete_export.graph.builder import FEATURES
from pulsecrete_export.verification.verdict import Comparison

_ROWS_PER_KIND = 300
_CORES_OVER_ESTIMATES = (0.85, 1.2, 1.05)


class DeviceTrial:
    """On the rows of vectors.csv, and on more of their kinds."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._rows = np.vstack([hard_rows(model.file), hard_rows(model.file, _ROWS_PER_KIND)])
        self._sites = {"without a site": None, "with a site": made_up_site(model, self._rows)}

    def of_c(self, native: NativeModel) -> list[Comparison]:
        comparisons = []
        for kind, site in self._sites.items():
            found = native.predict(self._rows, site.device_values if site else None)
            comparisons.append(self._compare(f"C, {kind}", self._rows, site, found))
        return comparisons

    def of_portable(self, content: bytes) -> list[Comparison]:
        session, single = open_session(content, "model.onnx"), self._rows.astype(np.float32)
        as_read, comparisons = seal.shortened(single), []
        for kind, site in self._sites.items():
            values = np.array(site.device_values if site else [], dtype=np.float32)
            found = np.column_stack(session.run(ANSWERS, {FEATURES: single, SITE: values}))
            comparisons.append(self._compare(f"model.onnx, {kind}", as_read, site, found))
        return comparisons

    def _compare(
        self, kind: str, rows: Floats, site: Calibration | None, found: Floats
    ) -> Comparison:
        columns = columns_of(self._model, rows)
        expected = runtime_answers(self._model, columns, site)
        return compare(kind, columns, expected, found.astype(float), DEVICE_TOLERANCE_MPA)


def made_up_site(model: Model, rows: Floats) -> Calibration:
    """Cores at some of the rows. They share one optional input and lack another, if they can."""
    inputs = model.metadata.inputs
    optional = [n for n, e in enumerate(inputs) if e.empty == "unknown" and not e.categories]
    optional = [n for n in optional if inputs[n].name not in model.metadata.required_any]
    alike = rows.copy()
    shared, lacking = optional[:1], optional[1:2]
    alike[:, shared] = rows[0, shared]
    alike[:, lacking] = np.nan
    estimates = runtime_answers(model, columns_of(model, alike))[:, 0]
    scored = alike[~np.isnan(estimates)]
    if not len(scored):
        raise CheckFailedError("The model refuses its own typical rows, so it cannot be verified.")
    readings = [
        {name: x for name, x in zip(model.input_names, row, strict=True) if not math.isnan(x)}
        for row in scored.tolist()
    ]
    kind = Transmission.of(readings[0])
    of_one_kind = (reading for reading in readings if Transmission.of(reading) == kind)
    pairs = zip(of_one_kind, _CORES_OVER_ESTIMATES, strict=False)
    usual = float(np.nanmedian(estimates))
    results = [(f"core {n}", reading, factor * usual) for n, (reading, factor) in enumerate(pairs)]
    if model.task.has_mix_amounts:
        batches = tuple(BatchResult(*result) for result in results)
        return Plant(model.file, Batches("", "cylinder", rows=batches))
    cores = tuple(
        Core(name, reading, strength, rebound=reading.get(cols.REBOUND.name))
        for name, reading, strength in results
    )
    return Site(model.file, Cores("", "cylinder", rows=cores, transmission=kind.label))
