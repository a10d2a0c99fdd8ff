"""The range checks, inside the graph, so that callers in any language get them."""

from itertools import pairwise

import numpy as np

from pulsecrete.envelope import EXTRAPOLATED, REFUSED, Envelope
from pulsecrete_export.graph import FLOAT, Graph


def fill_none(graph: Graph, envelope: Envelope, features: str) -> str:
    """Zero in the empty cells that mean "none"."""
    fill = np.array([0.0 if entry.empty == "none" else np.nan for entry in envelope.inputs])
    if np.isnan(fill).all():
        return features
    return graph.op("Where", graph.op("IsNaN", features), fill, features)


def quantities(graph: Graph, envelope: Envelope, filled: str) -> str:
    """Inputs and derived values x rows, so that each check is one long vector operation."""
    inputs = graph.op("Transpose", filled)
    rows = [inputs]
    for derived in envelope.derived:
        value = graph.op("MatMul", envelope.weights(derived.sum_of)[None], inputs)
        if derived.divided_by:
            divisor = graph.op("MatMul", envelope.weights(derived.divided_by)[None], inputs)
            value = graph.op("Div", value, divisor)
        rows.append(value)
    return graph.op("Concat", *rows, axis=0) if envelope.derived else inputs


def status(graph: Graph, envelope: Envelope, checked: str) -> str:
    """`Envelope.status` of the quantities, as float32, one per row."""

    def outside(level: int) -> str:
        low, high = envelope.edges(level)[..., None]
        return graph.op("Or", graph.op("Less", checked, low), graph.op("Greater", checked, high))

    required = [entry.empty == "required" for entry in envelope.inputs]
    required += [False] * len(envelope.derived)
    missing = graph.op("And", graph.op("IsNaN", checked), np.array(required)[:, None])
    refused = [graph.op("Or", outside(REFUSED), missing), *_unseen(graph, envelope, checked)]
    any_refused = _any(graph, graph.op("Concat", *refused, axis=0))
    return graph.op(
        "Max", _any(graph, outside(EXTRAPOLATED)), graph.op("Mul", any_refused, np.float32(REFUSED))
    )


def _unseen(graph: Graph, envelope: Envelope, inputs: str) -> list[str]:
    """Flags for the codes that lie between those that a category was seen with."""
    gaps = [
        (index, low, high)
        for index, entry in enumerate(envelope.inputs)
        for low, high in pairwise(sorted(entry.categories.values()))
    ]
    if not gaps:
        return []
    rows, low, high = np.array(gaps, dtype=float).T
    values = graph.op("Gather", inputs, rows.astype(np.int64), axis=0)
    above, below = (
        graph.op("Greater", values, low[:, None]),
        graph.op("Less", values, high[:, None]),
    )
    return [graph.op("And", above, below)]


def _any(graph: Graph, flags: str) -> str:
    return graph.op("ReduceMax", graph.cast(flags, FLOAT), axes=[0], keepdims=0)
