"""What a model file says of itself, and of its training mixes, among which a design stays."""

import math
from importlib.metadata import version

import numpy as np
from sklearn.linear_model import QuantileRegressor

from pulsecrete.calibration.api import new_layout
from pulsecrete.core.api import BLANK_CHECKSUM, FORMAT_VERSION, Floats, Metadata, Probe, RealMixes
from pulsecrete.plants.api import MATERIALS, spreads_of
from pulsecrete_export.modelfile.outputs import expected_strength
from pulsecrete_train.data.background import background_rows
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.runfolder.run import Run

_LIBRARIES = ("onnx", "onnxruntime", "skl2onnx", "tf2onnx")
_MOST_FITTED = 2000  # mixes, in a linear programme whose time grows quickly


def describe(run: Run, stages: dict[str, str]) -> Metadata:
    """The metadata, with its checksum still blank."""
    record = run.record
    summary = run.samples.task.summary
    if record.data.simulated:
        summary = f"From simulated data: {summary}"
    rows = _probe_rows(run)
    probes = zip(rows.tolist(), expected_strength(run, rows).tolist(), strict=True)
    return Metadata(
        format_version=FORMAT_VERSION,
        checksum=BLANK_CHECKSUM,
        task=record.task,
        summary=summary,
        recipe=record.recipe,
        inputs=record.envelope.inputs,
        derived=record.envelope.derived,
        required_any=record.envelope.required_any,
        bounds=record.bounds,
        site_prior=record.site_prior,
        error=record.error,
        data=record.data,
        versions=record.versions | {name: version(name) for name in _LIBRARIES},
        background=tuple(tuple(row) for row in background_rows(run.samples).tolist()),
        stages=stages,
        probes=tuple(Probe(tuple(row), strength) for row, strength in probes),
        real_mixes=summarise_mixes(run.samples),
        site_layout=new_layout(run.samples.task, record.envelope.names),
    )


def _probe_rows(run: Run) -> Floats:
    """Each is a blend of many rows, so none is a training row."""
    inputs, features = run.record.envelope.inputs, run.samples.features
    thirds = np.array_split(np.argsort(run.samples.measured), 3)
    blends = [np.ma.masked_invalid(features[third]).mean(axis=0).filled(np.nan) for third in thirds]
    rows = np.array([[float(f"{value:.4g}") for value in blend] for blend in blends])
    for index, entry in enumerate(inputs):
        if entry.categories:
            rows[:, index] = np.resize(list(entry.categories.values()), len(rows))
    # With only what a row must have: in turn, each input of which it needs one.
    envelope = run.record.envelope
    is_required = np.array([entry.empty == "required" for entry in inputs])
    is_needed = [is_required | np.equal(envelope.names, n) for n in envelope.required_any or [""]]
    bare = np.where(is_needed, rows[1], np.nan)
    beyond = np.array([2 * abs(entry.limits[1]) + 1 for entry in inputs])
    return np.vstack([rows, bare, beyond])


def summarise_mixes(samples: Samples) -> RealMixes | None:
    """A mix counts once, however often it was tested. None for a task that has no mixes."""
    if not samples.task.has_mix_amounts:
        return None
    given = dict(zip(samples.names, np.nan_to_num(samples.features).T, strict=True))
    none = np.zeros(len(samples))
    mixes = np.unique(np.column_stack([given.get(name, none) for name in MATERIALS]), axis=0)
    saving = _water_per_superplasticizer(mixes)
    return RealMixes(len(mixes), saving, spreads_of(mixes, saving))


def _water_per_superplasticizer(mixes: Floats) -> float:
    """The fall of the median water with each kilogram. A few huge doses would set it alone."""
    mixes = mixes[:: math.ceil(len(mixes) / _MOST_FITTED)]
    water, dose = (mixes[:, MATERIALS.index(name)] for name in ("water", "superplasticizer"))
    usual = dose <= np.percentile(dose, 97.5, method="higher")
    if np.ptp(dose[usual]) == 0:
        return 0.0
    line = QuantileRegressor(quantile=0.5, alpha=0).fit(dose[usual, None], water[usual])
    return max(0.0, round(-float(line.coef_[0]), 1))
