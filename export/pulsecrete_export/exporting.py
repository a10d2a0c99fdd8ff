"""Turn a run into a model file."""

import os
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
import onnx

from pulsecrete.envelope import REFUSED
from pulsecrete.errors import CheckFailedError
from pulsecrete.files import replacing
from pulsecrete.metadata import FORMAT_VERSION, METADATA_KEY, Metadata, Probe
from pulsecrete.modelfile import BLANK_CHECKSUM, ModelFile, seal
from pulsecrete_export import guard
from pulsecrete_export.challenges import made_up_rows
from pulsecrete_export.converters import convert
from pulsecrete_export.graph import DOUBLE, FEATURES, FLOAT, INT64, Graph
from pulsecrete_export.spread import add_spread
from pulsecrete_export.verification import ESTIMATE, Verdict, expected_strength, verify_content
from pulsecrete_train.data.background import background_rows
from pulsecrete_train.runs import Run

_LIBRARIES = ("onnx", "onnxruntime", "onnxmltools", "skl2onnx", "tf2onnx")


def export(run: Run, path: str | os.PathLike[str]) -> Verdict:
    """Write the run's model file, or raise CheckFailedError and write nothing."""
    with replacing(Path(path)) as draft:
        content = build_model_file(run)
        verdict = verify_content(run, content, "the export")
        if not verdict.passed:
            raise CheckFailedError(f"Nothing was written. {verdict.describe()}")
        ModelFile(content, "the export")  # as the runtime will open it
        draft.write_bytes(content)
    return verdict


def build_model_file(run: Run) -> bytes:
    """The sealed file's content, not yet verified."""
    record = run.record
    graph = Graph()
    filled = guard.fill_none(graph, record.envelope, FEATURES)
    estimate = graph.op("Reshape", convert(run.estimator, graph, filled), np.array([-1]))
    graph.stages[ESTIMATE] = estimate

    checked = guard.quantities(graph, record.envelope, filled)
    no_strength = graph.cast(graph.op("Not", graph.op("Greater", estimate, 0.0)), FLOAT)
    status = graph.op(
        "Max",
        guard.status(graph, record.envelope, checked),
        graph.op("Mul", no_strength, np.float32(REFUSED)),
    )
    strength = graph.op("Where", graph.op("Less", status, np.float32(REFUSED)), estimate, np.nan)
    spread = add_spread(graph, run, filled, checked, strength)
    model = graph.finish(
        len(record.envelope.inputs),
        {
            "strength_mpa": (strength, DOUBLE, ()),
            "lower_mpa": (spread.lower, DOUBLE, ()),
            "upper_mpa": (spread.upper, DOUBLE, ()),
            "site_terms": (spread.site_terms, DOUBLE, (len(record.site_prior.terms),)),
            "site_noise": (spread.site_noise, DOUBLE, ()),
            "unguarded_mpa": (estimate, DOUBLE, ()),
            "status": (graph.cast(status, INT64), INT64, ()),
        },
    )
    metadata = msgspec.json.encode(_describe(run, graph.stages)).decode()
    onnx.helper.set_model_props(model, {METADATA_KEY: metadata})
    return seal(model.SerializeToString())


def _describe(run: Run, stages: dict[str, str]) -> Metadata:
    record = run.record
    rows = made_up_rows(run)
    probes = zip(rows.tolist(), expected_strength(run, rows).tolist(), strict=True)
    return Metadata(
        format_version=FORMAT_VERSION,
        checksum=BLANK_CHECKSUM,
        task=record.task,
        summary=("From simulated data: " if record.data.simulated else "")
        + run.samples.task.summary,
        recipe=record.recipe,
        inputs=record.envelope.inputs,
        derived=record.envelope.derived,
        bounds=record.bounds,
        site_prior=record.site_prior,
        error=record.error,
        data=record.data,
        versions=record.versions | {name: version(name) for name in _LIBRARIES},
        background=tuple(map(tuple, background_rows(run.samples).tolist())),
        stages=stages,
        probes=tuple(Probe(tuple(row), strength) for row, strength in probes),
    )
