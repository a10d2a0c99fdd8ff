"""From a model's estimate to the file's outputs: the guard, the bounds, and the site's terms."""

from typing import Any

import numpy as np

from pulsecrete.modelfile.envelope import REFUSED
from pulsecrete_export.graph.builder import DOUBLE, FLOAT, INT64, Graph, Output
from pulsecrete_export.graph.symbols import Symbol, stacked
from pulsecrete_export.modelfile import guard
from pulsecrete_train.estimators.abilities import site_terms_of
from pulsecrete_train.runfolder.run import Run


def add_outputs(graph: Graph, run: Run, filled: str, estimate: str) -> dict[str, Output]:
    """The outputs, by name. `estimate` has one entry per row."""
    bounds, prior = run.record.bounds, run.record.site_prior
    checks = guard.check_rows(graph, run.record.envelope, bounds, filled)

    # Exponentials are several times faster in float32, which is ample for the bounds' factors.
    def single(tensor: str) -> Any:
        return Symbol(graph, tensor, np.float32)

    def check(column: int) -> Any:
        return single(graph.op("Gather", checks, np.int64(column), axis=1))

    unguarded = single(graph.cast(estimate, FLOAT))
    guarded = np.where(unguarded > 0, unguarded, np.nan) + check(guard.NAN_IF_REFUSED)
    logs: Any = np.log(guarded)
    refused = np.isnan(logs)
    beyond = check(guard.EXTRAPOLATION_VARIANCE)
    status: Any = np.where(refused, REFUSED, np.sign(beyond))

    level = logs - bounds.centre
    usual = check(guard.USUAL_VARIANCE) * np.exp(level * (2 * bounds.exponent))
    deviation = np.sqrt(usual + beyond)
    noise = np.sqrt(prior.noise_sd**2 * np.exp(level * (2 * prior.noise_exponent)) + beyond)
    terms = _site_terms(graph, run, filled, graph.cast(logs.tensor), graph.cast(checks))
    return {
        "strength_mpa": Output(graph.op("Where", refused.tensor, np.nan, estimate)),
        "lower_mpa": Output(graph.cast(np.exp(logs + deviation * bounds.lower_z).tensor)),
        "upper_mpa": Output(graph.cast(np.exp(logs + deviation * bounds.upper_z).tensor)),
        "site_noise": Output(graph.cast(noise.tensor)),
        "unguarded_mpa": Output(estimate),
        "status": Output(graph.cast(status.tensor, INT64), INT64),
        "site_terms": Output(terms, DOUBLE, (len(prior.terms),)),
    }


def _site_terms(graph: Graph, run: Run, filled: str, logs: str, checks: str) -> str:
    """One, then the model's own terms, then the flags of unknown inputs; each less its centre."""
    log_estimate = Symbol(graph, logs).op("Unsqueeze", np.array([0]))
    own = site_terms_of(run.estimator, Symbol(graph, filled), log_estimate)
    joined = graph.op("Concat", stacked([term.values for term in own]).T.tensor, checks, axis=1)

    # One product puts each column in its place, which is quicker than slicing and joining them.
    centres = np.array(run.record.site_prior.centres)
    constant, own_places, flag_places = np.split(np.eye(len(centres)), [1, 1 + len(own)])
    nowhere = np.zeros((guard.FIRST_FLAG, len(centres)))
    places = np.vstack([own_places, nowhere, flag_places])
    return graph.op("Gemm", joined, places, constant[0] - centres)
