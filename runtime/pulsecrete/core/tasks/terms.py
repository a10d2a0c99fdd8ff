"""The terms in which log strength is nearly linear.

They use numpy's elementwise functions only, so that the export can trace this very code into the
graph. Each term that holds velocity, age or water is monotone in it, and its sign is fixed, so a
model of them is monotone too.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

RISES, FREE, FALLS = 1, 0, -1
Inputs = Mapping[str, Any]  # numpy arrays, or the export's symbols


class Term(NamedTuple):
    """Terms of one name are pieces of one curve."""

    name: str
    values: Any
    sign: int = FREE
    between_studies: float = 0.0  # the prior deviation of one study's slope from the common one
    is_smooth: bool = False  # whether its slope is drawn towards that of the piece before it


class Effect(NamedTuple):
    """How some inputs bear on strength. A model has the effect if it has all of those inputs."""

    inputs: tuple[str, ...]
    terms: Callable[[Inputs], Iterable[Term]]


def no_effect(*inputs: str) -> Effect:
    """Inputs that are known to add nothing. One that no effect names gets a line of its own."""
    return Effect(inputs, _no_terms)


def _no_terms(inputs: Inputs) -> list[Term]:
    return []


def log_effect(name: str, column: str, sign: int = FREE, between_studies: float = 0.0) -> Effect:
    """One term: the input's logarithm."""
    return Effect((column,), partial(_log_term, Term(name, None, sign, between_studies), column))


def _log_term(term: Term, column: str, inputs: Inputs) -> list[Term]:
    return [term._replace(values=np.log(inputs[column]))]


def ramps(values: Any, knots: Sequence[float]) -> list[Any]:
    """The pieces of a line that bends at the knots, and runs on past both ends."""
    between = [np.clip(values, low, high) for low, high in pairwise(knots)]
    return [np.minimum(values, knots[0]), *between, np.maximum(values, knots[-1])]
