"""Turn a run into a model file."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import onnx

from pulsecrete.core.api import METADATA_KEY, CheckFailedError, ModelFile, replacing, seal
from pulsecrete_export.converters import convert
from pulsecrete_export.graph.builder import FEATURES, Graph, SpeedPass, features_input
from pulsecrete_export.graph.symbols import Symbol
from pulsecrete_export.modelfile.metadata import describe
from pulsecrete_export.modelfile.outputs import add_outputs
from pulsecrete_export.speed import speed_passes
from pulsecrete_export.verification.comparison import ESTIMATE, verify_content
from pulsecrete_export.verification.verdict import Verification
from pulsecrete_train.runfolder.run import Run


def export(
    run: Run, path: str | os.PathLike[str], compact: bool = False, plain: bool = False
) -> Verification:
    """Write the run's model file, or raise CheckFailedError and write nothing.

    A `compact` file of boosted trees is smaller and slower. A `plain` one has no speed pass.
    """
    with replacing(Path(path), is_model=True) as draft:
        content = build_model_file(run, speed_passes(compact, plain))
        verdict = verify_content(run, content, "the export")
        if not verdict.passed:
            raise CheckFailedError(f"Nothing was written. {verdict.describe()}")
        ModelFile(content, "the export")  # as the runtime will open it
        draft.write_bytes(content)
    return verdict


def build_model_file(run: Run, passes: Sequence[SpeedPass] = ()) -> bytes:
    """The sealed file's content, not yet verified."""
    record = run.record
    graph = Graph(passes)
    filled = record.envelope.fill_none(Symbol(graph, FEATURES)).tensor
    if all(entry.empty != "unknown" for entry in record.envelope.inputs):
        graph.complete.add(filled)
    estimate = graph.op("Reshape", convert(run.estimator, graph, filled), np.array([-1]))
    graph.stages[ESTIMATE] = estimate

    inputs = features_input(len(record.envelope.inputs))
    model = graph.finish(inputs, add_outputs(graph, run, filled, estimate))
    metadata = msgspec.json.encode(describe(run, graph.stages)).decode()
    onnx.helper.set_model_props(model, {METADATA_KEY: metadata})
    return seal(model.SerializeToString())
