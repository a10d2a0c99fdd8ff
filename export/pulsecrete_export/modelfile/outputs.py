"""A file's outputs: the estimate, the guard, the bounds, and the site's terms."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pulsecrete.core.api import OUTSIDE_LIMITS, Bounds, Floats, SitePrior, cols
from pulsecrete_export.converters import convert
from pulsecrete_export.graph.builder import DOUBLE, FEATURES, INT64, Graph
from pulsecrete_export.graph.symbols import Symbol
from pulsecrete_export.modelfile.guard import extrapolation_variance, is_accepted
from pulsecrete_train.estimators.abilities import SiteTerm, site_terms_of
from pulsecrete_train.runfolder.run import Run

Tabulate = Callable[[list[SiteTerm], Any, Bounds, Sequence[float]], Any]


def output_types(run: Run) -> dict[str, tuple[int, tuple[int, ...]]]:
    """Each output's element type, and its shape after the rows."""
    floats = ("strength_mpa", "lower_mpa", "upper_mpa", "site_noise", "unguarded_mpa")
    terms = len(run.record.site_prior.terms)
    return dict.fromkeys(floats, (DOUBLE, ())) | {
        "status": (INT64, ()),
        "site_terms": (DOUBLE, (terms,)),
    }


def uncentred_terms(own: list[SiteTerm], filled: Any, bounds: Bounds) -> Any:
    """Terms x rows: the model's own, then the flags of unknown inputs."""
    rows = [term.values for term in own]
    if flagged := np.flatnonzero(bounds.unknown_sd).tolist():
        rows.append(_unknown(filled)[flagged])
    return np.concatenate(rows) if len(rows) > 1 else rows[0]


def _traced_terms(
    own: list[SiteTerm], filled: Any, bounds: Bounds, centres: Sequence[float]
) -> Symbol:
    """Rows x terms: one, then the others, each less its centre."""
    # One product makes room for the constant, which is quicker than slicing and joining.
    constant, places = np.split(np.eye(len(centres)), [1])
    terms = uncentred_terms(own, filled, bounds)
    return terms.op("Gemm", places, constant[0] - np.array(centres), transA=1)


def add_outputs(graph: Graph, run: Run, tabulate: Tabulate = _traced_terms) -> dict[str, str]:
    """Add the run's estimator and all that follows it. Returns each output's tensor."""
    inputs = run.record.envelope.fill_none(Symbol(graph, FEATURES))
    if all(entry.empty != "unknown" for entry in run.record.envelope.inputs):
        graph.complete.add(inputs.tensor)
    unguarded: Any = Symbol(graph, convert(run.estimator, graph, inputs.tensor)).reshape([-1])
    beyond = extrapolation_variance(run.record.envelope, inputs)
    accepted = is_accepted(run.record.envelope, inputs, unguarded)
    strength: Any = np.where(accepted, unguarded, np.nan)
    is_extrapolated = graph.cast((beyond > 0).tensor, INT64)
    status = graph.op("Where", accepted.tensor, is_extrapolated, np.int64(OUTSIDE_LIMITS))
    lower, upper, noise = scatter(run, inputs, strength, beyond)
    terms = site_terms(run, inputs, np.log(strength)[None], tabulate)
    return {
        "strength_mpa": strength.tensor,
        "lower_mpa": lower.tensor,
        "upper_mpa": upper.tensor,
        "site_noise": noise.tensor,
        "unguarded_mpa": unguarded.tensor,
        "status": status,
        "site_terms": terms.tensor,
    }


def scatter(run: Run, filled: Any, strength: Any, beyond: Any) -> tuple[Any, Any, Any]:
    """The lower and upper bound, and the noise within a site, of numpy arrays or of symbols."""
    bounds, prior = run.record.bounds, run.record.site_prior

    def parameters(own: Bounds, own_prior: SitePrior) -> list[Any]:
        """Scatter holds as stated at the centre's strength, and changes by a power of strength."""
        power, noise_power = 2.0 * own.exponent, 2.0 * own_prior.noise_exponent
        at_one_mpa = np.exp(-power * own.centre)
        variance = own.base_sd**2 * at_one_mpa
        if any(own.unknown_sd):
            variance += (np.square(own.unknown_sd) * at_one_mpa) @ _unknown(filled)
        noise = own_prior.noise_sd**2 * np.exp(-noise_power * own.centre)
        return [variance, noise, power, noise_power, own.lower_z, own.upper_z]

    def deviation(variance: Any, power: Any, added: Any) -> Any:
        if not isinstance(power, float) or power:
            variance = variance * np.exp(np.log(strength) * power)
        return np.sqrt(variance + added)

    found = parameters(bounds, prior)
    if bounds.rebound_alone:
        alone = parameters(bounds.rebound_alone, prior.for_rows(rebound_alone=True))
        lacks = _lacks_velocity(run, filled)
        found = [np.where(lacks, *pair) for pair in zip(alone, found, strict=True)]
    variance, noise, power, noise_power, lower_z, upper_z = found
    added = beyond
    if hasattr(run.estimator, "added_variance"):  # a site has this doubt in its terms instead
        added = beyond + run.estimator.added_variance(filled)
    screening = deviation(variance, power, added)
    lower, upper = (strength * np.exp(screening * z) for z in (lower_z, upper_z))
    if (own := bounds.rebound_alone) and own.assumed_fall:
        unknown = (*own.assumed, cols.VELOCITY.name)
        count = run.record.envelope.weights(unknown) @ _unknown(filled)
        upper = upper * np.where(count == len(unknown), np.exp(own.assumed_fall), 1.0)
    return lower, upper, deviation(noise, noise_power, beyond)


def site_terms(run: Run, filled: Any, log_strength: Any, tabulate: Tabulate) -> Any:
    """Rows x site terms. A row has zero in those for the other kind of row."""
    bounds, prior = run.record.bounds, run.record.site_prior
    own = site_terms_of(run.estimator, filled, log_strength)
    usual = tabulate(own, filled, bounds, prior.centres[prior.own_terms()])
    if not bounds.rebound_alone:
        return usual
    centres = prior.centres[prior.own_terms(rebound_alone=True)]
    own = run.estimator.rebound_alone_terms(filled)
    alone = tabulate(own, filled, bounds.rebound_alone, centres)
    lacks = _lacks_velocity(run, filled)[:, None]
    return np.concatenate([np.where(lacks, 0.0, usual), np.where(lacks, alone, 0.0)], axis=1)


def _unknown(filled: Any) -> Any:
    """Inputs x rows, as onnxruntime is slow to multiply a tall matrix by a vector."""
    return np.isnan(filled.T).astype(float)


def _lacks_velocity(run: Run, filled: Any) -> Any:
    return np.isnan(filled[:, run.record.envelope.names.index(cols.VELOCITY.name)])


def estimate_of(run: Run, features: Floats) -> Floats:
    """The original's estimate, before the range check."""
    finite = np.where(np.isinf(features), np.nan, features)
    return np.asarray(run.estimator.predict(run.record.envelope.fill_none(finite)), dtype=float)


def expected_strength(run: Run, features: Floats) -> Floats:
    """What a model file of this run must give: the original's estimate, or NaN if refused."""
    estimate = estimate_of(run, features)
    refused = (run.record.envelope.status(features) == OUTSIDE_LIMITS) | ~(estimate > 0)
    return np.where(refused, np.nan, estimate)
