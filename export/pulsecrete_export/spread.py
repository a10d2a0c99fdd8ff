"""The bounds, and what a site calibration needs, inside the graph."""

from typing import Any, NamedTuple

import numpy as np

from pulsecrete.envelope import EXTRAPOLATED, REFUSED, Envelope
from pulsecrete_export.converters.physics import physical_terms
from pulsecrete_export.graph import Graph
from pulsecrete_export.symbols import Symbol
from pulsecrete_train.recipes.best import MixedModel
from pulsecrete_train.runs import Run

# Added to the deviation of log strength, in quadrature, for an input at its refusal limit.
# No data lies out there to fit it to.
EXTRAPOLATION_SD = 0.25


class Spread(NamedTuple):
    """Tensors with one entry per row, and rows x terms for `site_terms`."""

    lower: str
    upper: str
    site_terms: str
    site_noise: str


def add_spread(graph: Graph, run: Run, filled: str, checked: str, strength: str) -> Spread:
    """`checked` holds the envelope's quantities x rows, and `strength` is NaN where refused."""
    bounds, prior = run.record.bounds, run.record.site_prior
    estimate: Any = Symbol(graph, strength)
    logs = np.log(estimate)
    level = logs - bounds.centre
    missing: Any = Symbol(graph, graph.cast(graph.op("IsNaN", graph.op("Transpose", filled))))
    beyond = _extrapolation_variance(Symbol(graph, checked), run.record.envelope)

    usual = bounds.base_sd**2 + _flat(np.square([bounds.unknown_sd]) @ missing)
    deviation = np.sqrt(usual * np.exp(level * (2 * bounds.exponent)) + beyond)
    noise = np.sqrt(prior.noise_sd**2 * np.exp(level * (2 * prior.noise_exponent)) + beyond)

    row = logs.op("Unsqueeze", np.array([0]))
    is_mixed = isinstance(run.estimator, MixedModel)
    own = physical_terms(run.estimator.terms_, graph, filled) if is_mixed else row
    flags = missing.op("Gather", np.flatnonzero(bounds.unknown_sd), axis=0)
    parts = [own, flags] if any(bounds.unknown_sd) else [own]
    terms = (row * 0 + 1).op("Concat", *parts, axis=0) - np.array(prior.centres)[:, None]
    return Spread(
        (estimate * np.exp(deviation * bounds.lower_z)).tensor,
        (estimate * np.exp(deviation * bounds.upper_z)).tensor,
        terms.op("Transpose").tensor,
        noise.tensor,
    )


def _extrapolation_variance(checked: Any, envelope: Envelope) -> Any:
    """Grows with the square of the way from the training range to the refusal limit."""
    (low, high), (lowest, highest) = envelope.edges(EXTRAPOLATED), envelope.edges(REFUSED)
    down, up = (EXTRAPOLATION_SD / np.maximum(gap, 1e-9) for gap in (low - lowest, highest - high))
    excess = np.maximum(
        (low[:, None] - checked) * down[:, None], (checked - high[:, None]) * up[:, None]
    )
    # Not Max with zero: its treatment of NaN, an unknown input, differs between releases.
    excess = excess.op("Greater", 0.0).op("Where", excess, 0.0)
    return _flat(np.ones((1, len(low))) @ (excess * excess))


def _flat(row: Any) -> Any:
    return row.op("Reshape", np.array([-1]))
