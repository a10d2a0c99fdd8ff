"""Work out a model's terms together, where each is one input that is scaled and clipped.

Traced one by one, they take a few nodes each. Here a term that lacks a step takes it with a
neutral constant, so that one node serves them all and no value changes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pulsecrete_export.graph.symbols import Symbol

# In the order in which a term takes them, after any logarithm. Each has its neutral constant.
_STEPS = {"Div": 1.0, "Sub": 0.0, "Max": -np.inf, "Min": np.inf}


class _Chain(NamedTuple):
    """A row of a matrix, and each operator that it then goes through, with its constant."""

    matrix: str
    row: int
    steps: dict[str, Any]


class _Matrix(Symbol):
    """It knows its height, so stacking all of its rows again takes no node."""

    def __init__(self, matrix: Symbol, height: int) -> None:
        super().__init__(matrix.graph, matrix.tensor)
        self._all_rows = list(range(height))

    def __getitem__(self, index: Any) -> Symbol:
        return self if index == self._all_rows else super().__getitem__(index)


def joined_rows(rows: Sequence[Any], inputs: int) -> Sequence[Any]:
    """The same values, from a matrix of inputs x rows. They stay apart if one has another form."""
    chains = [chain for chain in map(_chain, rows) if chain]
    if len(chains) < len(rows) or len({chain.matrix for chain in chains}) > 1:
        return rows
    matrix: Any = Symbol(rows[0].graph, chains[0].matrix)
    with_logarithms: Any = np.vstack([matrix, np.log(matrix)])
    joined = with_logarithms[[chain.row + inputs * ("Log" in chain.steps) for chain in chains]]
    for step, neutral in _STEPS.items():
        joined = joined.op(step, np.array([[chain.steps.get(step, neutral)] for chain in chains]))
    whole = _Matrix(joined, len(rows))
    return [whole[row] for row in range(len(rows))]


def _chain(term: Symbol) -> _Chain | None:
    steps: dict[str, Any] = {}
    kind, (source, *constants) = term.graph.origin(term.tensor)
    for step in ("Clip", *reversed(_STEPS), "Log"):
        if kind != step or any(isinstance(constant, str) for constant in constants):
            continue
        own = ("Max", "Min") if step == "Clip" else (step,)
        if not isinstance(source, str) or steps.keys() & own:
            return None
        steps |= zip(own, constants or [None], strict=True)
        kind, (source, *constants) = term.graph.origin(source)
    return _Chain(source, constants[0].item(), steps) if kind == "Gather" else None
