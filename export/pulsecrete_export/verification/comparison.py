"""Compare a run with an ONNX file of the same inputs, whoever made it."""

import os
from pathlib import Path

import numpy as np

from pulsecrete.calibration.api import Updater
from pulsecrete.core.api import OUTSIDE_LIMITS, TOLERANCE_MPA, Floats, InputError, SitePrior
from pulsecrete_export.converters.ensembles import original_stages
from pulsecrete_export.modelfile import guard
from pulsecrete_export.modelfile.outputs import estimate_of, expected_strength, scatter, site_terms
from pulsecrete_export.verification.candidate import Candidate
from pulsecrete_export.verification.challenges import challenge_rows
from pulsecrete_export.verification.verdict import STATUS, Comparison, Pairs, Verification
from pulsecrete_train.runfolder.run import Run
from pulsecrete_train.uncertainty.fitting import term_matrix

ESTIMATE = "estimate"  # the stage before the range guard
_VERSION_1_STEPS = 32
_CORE_ERRORS = np.array([0.1, -0.05, 0.2])  # made up, in log strength
_CALIBRATED = ("calibrated strength_mpa", "calibrated lower_mpa", "calibrated upper_mpa")


def verify(
    run: Run,
    path: str | os.PathLike[str],
    features: Floats | None = None,
    tolerance: float = TOLERANCE_MPA,
) -> Verification:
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
) -> Verification:
    """`verify` for a file in memory."""
    candidate = Candidate(content, name, run.record.envelope)
    kinds = challenge_rows(run, run.samples.features if features is None else features)
    comparisons = [_compare(run, candidate, kind, rows, tolerance) for kind, rows in kinds.items()]
    verdict = Verification(comparisons, tolerance)
    if verdict.passed or not candidate.stages:
        return verdict
    row = np.array([list(verdict.worst.inputs.values())])
    return Verification(comparisons, tolerance, _first_differing_stage(run, candidate, row))


def _compare(
    run: Run, candidate: Candidate, kind: str, rows: Floats, tolerance: float
) -> Comparison:
    strength, found = expected_strength(run, rows), candidate.outputs(rows)
    if candidate.is_ours:
        pairs = _every_output(run, candidate, rows, strength, found)
    else:  # another tool's file need not refuse what ours would
        exported = np.where(np.isnan(strength), np.nan, found["strength_mpa"])
        pairs = {"strength_mpa": (strength, exported)}
    return Comparison.of(kind, run.samples.names, rows, pairs, tolerance)


def _every_output(
    run: Run, candidate: Candidate, features: Floats, strength: Floats, found: dict[str, Floats]
) -> Pairs:
    """The original's outputs beside those `found`. The site's are judged by what they give."""
    envelope, refused = run.record.envelope, np.isnan(strength)
    filled = envelope.fill_none(features)
    # From the file's own strength, which is judged first: near zero, bounds magnify its last digit.
    own = found["strength_mpa"]
    with np.errstate(all="ignore"):
        beyond = _extrapolation_variance(run, filled, candidate.format_version)
        lower, upper, noise = scatter(run, filled, own, beyond)
        terms = site_terms(run, filled, np.log(own), term_matrix)
        expected = _calibrated(run.record.site_prior, own, terms, noise)
        exported = _calibrated(candidate.site_prior, own, found["site_terms"], found["site_noise"])
    return {
        "strength_mpa": (strength, own),
        "unguarded_mpa": (strength, np.where(refused, np.nan, found["unguarded_mpa"])),
        STATUS: (np.where(refused, OUTSIDE_LIMITS, envelope.status(features)), found[STATUS]),
        "lower_mpa": (lower, found["lower_mpa"]),
        "upper_mpa": (upper, found["upper_mpa"]),
        **dict(zip(_CALIBRATED, zip(expected, exported, strict=True), strict=True)),
    }


def _extrapolation_variance(run: Run, filled: Floats, format_version: int | None) -> Floats:
    """Past the training range, version 1 widened the bounds in steps and not smoothly."""
    envelope = run.record.envelope
    if format_version != 1:
        return guard.extrapolation_variance(envelope, filled)
    excess, room = guard.past_the_range(envelope, filled)
    share = excess.T / room
    # The margin keeps a value that lies on a step's edge in the step below.
    steps = np.ceil(share * _VERSION_1_STEPS * (1 - 1e-12))
    return np.sum((guard.EXTRAPOLATION_SD * steps / _VERSION_1_STEPS) ** 2, axis=1)


def _calibrated(
    prior: SitePrior, strength: Floats, terms: Floats, noise: Floats
) -> tuple[Floats, Floats, Floats]:
    """The estimates and their bounds, on a site with cores at the first rows that are scored."""
    usable = np.isfinite(strength + terms.sum(axis=1)) & (noise > 0)
    cores = np.flatnonzero(usable)[: len(_CORE_ERRORS)]
    updater = Updater(prior)
    posterior = updater.update(terms[cores], _CORE_ERRORS[: len(cores)], noise[cores])
    strength = strength * np.exp(terms @ posterior.mean)
    deviation = posterior.deviation(terms, noise)
    lower, upper = (strength * np.exp(z * deviation) for z in updater.quantiles(len(cores)))
    return strength, lower, upper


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
