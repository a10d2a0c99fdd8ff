"""A short branch for rows with no rebound number, as one row's time goes by the count of nodes.

Of a ReboundModel's three equations, such rows need only the first. So the branch is the export of
the same run without the other two.
"""

import copy
import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.api import Bounds, Term, cols
from pulsecrete_export.graph.builder import FEATURES, Graph
from pulsecrete_export.graph.symbols import Symbol
from pulsecrete_export.modelfile.outputs import add_outputs, output_types, uncentred_terms
from pulsecrete_export.speed.joined_rows import joined_rows
from pulsecrete_train.estimators.abilities import SiteTerm
from pulsecrete_train.estimators.physical_terms import PhysicalTerms
from pulsecrete_train.estimators.rebound_model import ReboundModel
from pulsecrete_train.runfolder.run import Run


def has_rebound_equations(run: Run) -> bool:
    return isinstance(run.estimator, ReboundModel) and bool(run.estimator.rebound_slopes_)


def add_outputs_by_rebound(graph: Graph, run: Run) -> dict[str, str]:
    """As `add_outputs`. One row with a rebound number sends all down the general branch."""
    rebound: Any = Symbol(graph, FEATURES)[:, run.record.envelope.names.index(cols.REBOUND.name)]
    is_none_given = (rebound > -np.inf).astype(float).sum(axis=0) == 0
    types = output_types(run)

    def in_order(outputs: dict[str, str]) -> list[str]:
        return [outputs[name] for name in types]

    tensors = graph.if_else_all(
        is_none_given.tensor,
        lambda: in_order(add_outputs(graph, _first_equation(run), partial(_site_terms, run))),
        lambda: in_order(add_outputs(graph, run)),
        [element for element, _ in types.values()],
    )
    return dict(zip(types, tensors, strict=True))


class _JoinedTerms(NamedTuple):
    """It stands in for a model's `terms_` while that is traced."""

    plain: PhysicalTerms

    def terms(self, features: Symbol) -> list[Term]:
        terms = self.plain.terms(features)
        rows = joined_rows([term.values for term in terms], len(self.plain.names))
        return [term._replace(values=row) for term, row in zip(terms, rows, strict=True)]


def _first_equation(run: Run) -> Run:
    estimator, envelope = copy.copy(run.estimator), run.record.envelope
    estimator.rebound_slopes_ = {}
    estimator.terms_ = _JoinedTerms(estimator.terms_)
    inputs = tuple(
        replace(entry, empty="required") if entry.name == cols.VELOCITY.name else entry
        for entry in envelope.inputs
    )
    record = replace(
        run.record,
        envelope=replace(envelope, inputs=inputs, required_any=()),
        bounds=replace(run.record.bounds, rebound_alone=None),
    )
    return dataclasses.replace(run, record=record, estimator=estimator)


def _site_terms(
    run: Run, own: list[SiteTerm], filled: Any, bounds: Bounds, centres: Sequence[float]
) -> Symbol:
    """The first equation's, in their places among the whole model's, which centres them too."""
    width = len(run.record.site_prior.terms)
    rebound_term = 1 + len(own)  # after the constant, and the first equation's own
    places = np.delete(np.eye(len(centres), width), [0, rebound_term], axis=0)
    offsets = np.eye(width)[0] - np.pad(centres, (0, width - len(centres)))
    offsets[1:rebound_term] -= run.estimator.centres_
    return uncentred_terms(own, filled, bounds).op("Gemm", places, offsets, transA=1)
