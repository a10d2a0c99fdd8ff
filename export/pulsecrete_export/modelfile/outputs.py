"""From a model's estimate to the file's outputs: the guard, the bounds, and the site's terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pulsecrete.modelfile.envelope import REFUSED
from pulsecrete_export.converters.formulas import physical_terms
from pulsecrete_export.graph.builder import DOUBLE, FLOAT, INT64, Graph
from pulsecrete_export.graph.symbols import Symbol
from pulsecrete_export.modelfile import guard
from pulsecrete_train.recipes.best import MixedModel
from pulsecrete_train.runfolder.run import Run


def add_outputs(
    graph: Graph, run: Run, filled: str, estimate: str
) -> dict[str, tuple[str, int, Sequence[int]]]:
    """The outputs, as `Graph.finish` takes them. `estimate` has one entry per row."""
    bounds, prior = run.record.bounds, run.record.site_prior
    checked = guard.check_rows(graph, run.record.envelope, bounds, filled)
    # Exponentials are several times faster in float32, which is ample for the bounds' factors.
    checks = Symbol(graph, checked, np.float32)
    columns = (guard.POISON, guard.USUAL_VARIANCE, guard.EXTRAPOLATION_VARIANCE)
    poison, usual, beyond = (checks.op("Gather", np.int64(column), axis=1) for column in columns)
    logs: Any = np.log(Symbol(graph, graph.cast(estimate, FLOAT), np.float32) + poison)
    level = logs - bounds.centre
    deviation = np.sqrt(usual * np.exp(level * (2 * bounds.exponent)) + beyond)
    noise = np.sqrt(prior.noise_sd**2 * np.exp(level * (2 * prior.noise_exponent)) + beyond)
    refused = logs.op("IsNaN")
    status = refused.op("Where", np.float32(REFUSED), beyond.op("Sign"))
    strength = refused.op("Where", np.nan, estimate).tensor
    vectors = {
        "strength_mpa": strength,
        "lower_mpa": graph.cast(np.exp(logs + deviation * bounds.lower_z).tensor),
        "upper_mpa": graph.cast(np.exp(logs + deviation * bounds.upper_z).tensor),
        "site_noise": graph.cast(noise.tensor),
        "unguarded_mpa": estimate,
    }
    terms = _site_terms(graph, run, filled, graph.cast(logs.tensor), graph.cast(checked))
    return {name: (vector, DOUBLE, ()) for name, vector in vectors.items()} | {
        "status": (graph.cast(status.tensor, INT64), INT64, ()),
        "site_terms": (terms, DOUBLE, (len(prior.terms),)),
    }


def _site_terms(graph: Graph, run: Run, filled: str, logs: str, checks: str) -> str:
    """One, then the model's own terms, then the flags of unknown inputs; each less its centre."""
    centres = np.array(run.record.site_prior.centres)
    if isinstance(run.estimator, MixedModel):
        own = physical_terms(run.estimator.terms_, graph, filled).op("Transpose")
    else:
        own = Symbol(graph, logs).op("Unsqueeze", np.array([1]))
    count = len(centres) - 1 - np.count_nonzero(run.record.bounds.unknown_sd)
    one = np.eye(len(centres))
    placing = np.vstack(
        [one[1 : 1 + count], np.zeros((guard.FIRST_FLAG, len(one))), one[1 + count :]]
    )
    return own.op("Concat", checks, axis=1).op("Gemm", placing, one[0] - centres).tensor
