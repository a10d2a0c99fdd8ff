"""Compare a run with an ONNX file of the same inputs, whoever made it."""

import os
from pathlib import Path

import numpy as np

from pulsecrete.core.api import TOLERANCE_MPA, Floats, InputError
from pulsecrete_export.converters.ensembles import original_stages
from pulsecrete_export.modelfile.original import estimate_of, expected_strength
from pulsecrete_export.verification.candidate import Candidate
from pulsecrete_export.verification.challenges import challenge_rows
from pulsecrete_export.verification.expected import every_output
from pulsecrete_export.verification.verdict import Comparison, Verdict
from pulsecrete_train.runfolder.run import Run

ESTIMATE = "estimate"  # the stage before the range guard


def verify(
    run: Run,
    path: str | os.PathLike[str],
    features: Floats | None = None,
    tolerance: float = TOLERANCE_MPA,
) -> Verdict:
    """Compare on `features`, by default the training rows, and on the challenge rows."""
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}.")
    return verify_content(run, Path(path).read_bytes(), os.fspath(path), features, tolerance)


def verify_content(
    run: Run,
    content: bytes,
    name: str,
    features: Floats | None = None,
    tolerance: float = TOLERANCE_MPA,
) -> Verdict:
    """`verify` for a file in memory."""
    candidate = Candidate(content, name, run.record.envelope)
    kinds = challenge_rows(run, run.samples.features if features is None else features)
    comparisons = [_compare(run, candidate, kind, rows, tolerance) for kind, rows in kinds.items()]
    verdict = Verdict(comparisons, tolerance)
    if verdict.passed or not candidate.stages:
        return verdict
    row = np.array([list(verdict.worst.inputs.values())])
    return Verdict(comparisons, tolerance, _first_differing_stage(run, candidate, row))


def _compare(
    run: Run, candidate: Candidate, kind: str, rows: Floats, tolerance: float
) -> Comparison:
    strength, found = expected_strength(run, rows), candidate.outputs(rows)
    if candidate.is_ours:
        pairs = every_output(run, candidate, rows, strength, found)
    else:  # another tool's file need not refuse what ours would
        exported = np.where(np.isnan(strength), np.nan, found["strength_mpa"])
        pairs = {"strength_mpa": (strength, exported)}
    return Comparison.of(kind, run.samples.names, rows, pairs, tolerance)


def _first_differing_stage(run: Run, candidate: Candidate, row: Floats) -> str:
    found = candidate.stage_values(row)
    stages = [*original_stages(run.estimator, run.record.envelope.fill_none(row))]
    for stage, original in [*stages, (ESTIMATE, estimate_of(run, row))]:
        exported = found.get(stage)
        if exported is None or exported.size != original.size:
            return f"{stage} (the file has no such stage, or another shape: is it of another run?)"
        # A model's output passes through float32; a step before one must be exact.
        closeness = 1e-6 if stage.endswith(("model", ESTIMATE)) else 1e-12
        if not np.allclose(exported.ravel(), original.ravel(), rtol=closeness, atol=1e-12):
            return stage
    return "the range guard or the bounds"
