"""Turn a run into a model file."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
import onnx

from pulsecrete.core.api import METADATA_KEY, CheckFailedError, ModelFile, replacing, seal
from pulsecrete_export.graph.builder import Graph, Output, SpeedPass, features_input
from pulsecrete_export.modelfile.compact import COMPACT_KEY, packed
from pulsecrete_export.modelfile.metadata import describe
from pulsecrete_export.modelfile.outputs import add_outputs, output_types
from pulsecrete_export.speed import speed_passes
from pulsecrete_export.speed.no_rebound import add_outputs_by_rebound, has_rebound_equations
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
    graph = Graph(passes)
    has_fast_path = passes and has_rebound_equations(run)
    tensors = add_outputs_by_rebound(graph, run) if has_fast_path else add_outputs(graph, run)
    graph.stages[ESTIMATE] = tensors["unguarded_mpa"]
    outputs = {name: Output(tensors[name], *kind) for name, kind in output_types(run).items()}
    model = graph.finish(features_input(len(run.record.envelope.inputs)), outputs)
    entries, compact_passes = {}, speed_passes(compact=True)
    if graph.passes_used.difference(compact_passes):
        entries[COMPACT_KEY] = packed(build_model_file(run, compact_passes))
    entries[METADATA_KEY] = msgspec.json.encode(describe(run, graph.stages)).decode()  # it is last
    onnx.helper.set_model_props(model, entries)
    return seal(model.SerializeToString())
