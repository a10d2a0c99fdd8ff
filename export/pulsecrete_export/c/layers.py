"""A network's dense layer, with the ReLU before it and the sum after it in the same pass."""

import numpy as np

from pulsecrete_export.c.nodes import SINGLE, Helper, Node, constant, node, sliced

_FLOATS_PER_VECTOR = 4
_MOST_SUMS_IN_REGISTERS = 24


def layer(row: Node, weights: np.ndarray) -> Node:
    """It is padded, so that compilers for computers and phones use vector code."""
    count, width = weights.shape
    padded = np.pad(weights, ((0, 0), (0, -width % _FLOATS_PER_VECTOR)))
    size, has_relu = padded.shape[1], row.operator == "Max" and row.operands[1].equals(0)
    helper = Helper.of("layer", width=size, block=_MOST_SUMS_IN_REGISTERS, has_relu=has_relu)
    values = row.operands[0] if has_relu else row
    matrix, zeros = constant(padded.ravel(), SINGLE), constant(np.zeros(size), SINGLE)
    return sliced(helper.call(SINGLE, zeros, values, matrix, count, size=size), 0, width)


def with_sum_fused(result: Node) -> Node:
    """A layer plus an array is a layer whose sums start from that array."""
    if result.operator != "Add":
        return result
    for call, start in (result.operands, result.operands[::-1]):
        if _starts_from_zero(call) and start.size:
            return node(
                "Call", SINGLE, start, *call.operands[1:], size=call.size, detail=call.detail
            )
    return result


def _starts_from_zero(call: Node) -> bool:
    if call.operator != "Call" or call.detail.name != "layer":
        return False
    return call.operands[0].is_constant and not call.operands[0].detail.any()
