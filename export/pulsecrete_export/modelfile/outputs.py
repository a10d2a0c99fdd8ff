"""From a model's estimate to the file's outputs: the guard, the bounds, and the site's terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pulsecrete.core.api import OUTSIDE_LIMITS, Floats
from pulsecrete_export.graph.builder import DOUBLE, INT64, Graph, Output
from pulsecrete_export.graph.symbols import Symbol
from pulsecrete_export.modelfile.guard import extrapolation_variance
from pulsecrete_train.estimators.abilities import site_terms_of
from pulsecrete_train.runfolder.run import Run


def add_outputs(graph: Graph, run: Run, filled: str, estimate: str) -> dict[str, Output]:
    """The outputs, by name. `estimate` has one entry per row."""
    inputs = Symbol(graph, filled)
    unguarded: Any = Symbol(graph, estimate)
    beyond = extrapolation_variance(run.record.envelope, inputs)
    accepted = (unguarded > 0) & (beyond >= 0)
    strength: Any = np.where(accepted, unguarded, np.nan)
    is_extrapolated = graph.cast((beyond > 0).tensor, INT64)
    status = graph.op("Where", accepted.tensor, is_extrapolated, np.int64(OUTSIDE_LIMITS))
    lower, upper, noise = scatter(run, inputs, strength, beyond)
    terms = _site_terms(run, inputs, strength)
    return {
        "strength_mpa": Output(strength.tensor),
        "lower_mpa": Output(lower.tensor),
        "upper_mpa": Output(upper.tensor),
        "site_noise": Output(noise.tensor),
        "unguarded_mpa": Output(estimate),
        "status": Output(status, INT64),
        "site_terms": Output(terms.tensor, DOUBLE, (len(run.record.site_prior.terms),)),
    }


def scatter(run: Run, filled: Any, strength: Any, beyond: Any) -> tuple[Any, Any, Any]:
    """The lower and upper bound, and the noise within a site, of numpy arrays or of symbols."""
    bounds, prior = run.record.bounds, run.record.site_prior

    def deviation(usual_sd: float, unknown_sd: Sequence[float], exponent: float) -> Any:
        """The usual scatter holds at the centre's strength, and changes by a power of strength."""
        at_one_mpa = np.exp(-2 * exponent * bounds.centre)
        variance = usual_sd**2 * at_one_mpa
        if any(unknown_sd):
            variance += np.isnan(filled).astype(float) @ (np.square(unknown_sd) * at_one_mpa)
        if exponent:
            variance = variance * np.exp(np.log(strength) * (2 * exponent))
        return np.sqrt(variance + beyond)

    screening = deviation(bounds.base_sd, bounds.unknown_sd, bounds.exponent)
    lower, upper = (strength * np.exp(screening * z) for z in (bounds.lower_z, bounds.upper_z))
    return lower, upper, deviation(prior.noise_sd, (), prior.noise_exponent)


def _site_terms(run: Run, filled: Symbol, strength: Any) -> Symbol:
    """One, then the model's own terms, then the flags of unknown inputs; each less its centre."""
    own = site_terms_of(run.estimator, filled, np.log(strength)[None])
    rows = [term.values for term in own]
    if flagged := np.flatnonzero(run.record.bounds.unknown_sd).tolist():
        flags: Any = np.isnan(filled)
        rows.append(flags.astype(float).T[flagged])
    joined: Any = np.concatenate(rows) if len(rows) > 1 else rows[0]

    # One product makes room for the constant, which is quicker than slicing and joining.
    centres = np.array(run.record.site_prior.centres)
    constant, places = np.split(np.eye(len(centres)), [1])
    return joined.op("Gemm", places, constant[0] - centres, transA=1)


def estimate_of(run: Run, features: Floats) -> Floats:
    """The original's estimate, before the range check."""
    finite = np.where(np.isinf(features), np.nan, features)
    return np.asarray(run.estimator.predict(run.record.envelope.fill_none(finite)), dtype=float)


def expected_strength(run: Run, features: Floats) -> Floats:
    """What a model file of this run must give: the original's estimate, or NaN if refused."""
    estimate = estimate_of(run, features)
    refused = (run.record.envelope.status(features) == OUTSIDE_LIMITS) | ~(estimate > 0)
    return np.where(refused, np.nan, estimate)
