"""Turn a run into a model file."""

import os
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
import onnx

from pulsecrete.errors import CheckFailedError
from pulsecrete.files import replacing
from pulsecrete.modelfile.file import BLANK_CHECKSUM, ModelFile, seal
from pulsecrete.modelfile.metadata import FORMAT_VERSION, METADATA_KEY, Metadata, Probe
from pulsecrete_export.converters import convert
from pulsecrete_export.graph.builder import FEATURES, Graph
from pulsecrete_export.modelfile import guard
from pulsecrete_export.modelfile.outputs import add_outputs
from pulsecrete_export.verification.challenges import made_up_rows
from pulsecrete_export.verification.comparison import (
    ESTIMATE,
    Verdict,
    expected_strength,
    verify_content,
)
from pulsecrete_train.data.background import background_rows
from pulsecrete_train.runfolder.run import Run

_LIBRARIES = ("onnx", "onnxruntime", "onnxmltools", "skl2onnx", "tf2onnx")


def export(run: Run, path: str | os.PathLike[str], compact: bool = False) -> Verdict:
    """Write the run's model file, or raise CheckFailedError and write nothing.

    A `compact` file of boosted trees is smaller and slower.
    """
    with replacing(Path(path)) as draft:
        content = build_model_file(run, compact)
        verdict = verify_content(run, content, "the export")
        if not verdict.passed:
            raise CheckFailedError(f"Nothing was written. {verdict.describe()}")
        ModelFile(content, "the export")  # as the runtime will open it
        draft.write_bytes(content)
    return verdict


def build_model_file(run: Run, compact: bool = False) -> bytes:
    """The sealed file's content, not yet verified."""
    record = run.record
    graph = Graph(compact)
    filled = guard.fill_none(graph, record.envelope, FEATURES)
    estimate = graph.op("Reshape", convert(run.estimator, graph, filled), np.array([-1]))
    graph.stages[ESTIMATE] = estimate

    model = graph.finish(len(record.envelope.inputs), add_outputs(graph, run, filled, estimate))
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
