"""What a model file says of itself."""

from importlib.metadata import version

import numpy as np

from pulsecrete.calibration.api import new_layout
from pulsecrete.core.api import BLANK_CHECKSUM, FORMAT_VERSION, Floats, Metadata, Probe
from pulsecrete_export.modelfile.original import expected_strength
from pulsecrete_export.modelfile.real_mixes import summarise_mixes
from pulsecrete_train.data.background import background_rows
from pulsecrete_train.runfolder.run import Run

_LIBRARIES = ("onnx", "onnxruntime", "skl2onnx", "tf2onnx")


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
    bare = np.where([entry.empty == "required" for entry in inputs], rows[1], np.nan)
    beyond = np.array([2 * abs(entry.limits[1]) + 1 for entry in inputs])
    return np.vstack([rows, bare, beyond])
