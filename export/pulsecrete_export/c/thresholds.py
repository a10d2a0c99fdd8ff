"""Move a tree's thresholds back through its input's scaling, so that the device need not scale."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.api import Floats, Ints
from pulsecrete_export.c.keys import KEY_OF_INFINITY, value_of
from pulsecrete_export.c.nodes import Node
from pulsecrete_export.c.operators import OPERATORS

_KEY_BITS = 64


def moved_to_source(value: Node, thresholds: Sequence[float]) -> tuple[Node, Ints]:
    """What the value is scaled from, and for each threshold, the last key of that to go left.

    Each rounded step keeps the order of its inputs, so a bisection finds that key exactly.
    """
    steps: list[Node] = []
    while _keeps_order(value):
        steps.insert(0, value)
        value = value.operands[0]
    right = np.full(len(thresholds), KEY_OF_INFINITY + 1)  # as a threshold may be infinite
    left = -right
    for _ in range(_KEY_BITS):
        middle = (left >> 1) + (right >> 1) + (left & right & 1)  # their sum would overflow
        goes_left = _evaluated(steps, value_of(middle)) <= thresholds
        left, right = np.where(goes_left, middle, left), np.where(goes_left, right, middle)
    return value, left


def _keeps_order(step: Node) -> bool:
    if step.operator == "Cast":
        return step.dtype.kind == step.operands[0].dtype.kind == "f"
    if step.operator not in ("Add", "Sub", "Mul", "Div") or not step.operands[1].is_constant:
        return False
    return step.operator in ("Add", "Sub") or bool(step.operands[1].detail > 0)


def _evaluated(steps: list[Node], values: np.ndarray) -> Floats:
    with np.errstate(all="ignore"):
        for step in steps:
            values = values.astype(step.dtype)
            if step.operator != "Cast":
                values = OPERATORS[step.operator].evaluate(values, step.operands[1].detail)
    return values.astype(float)
