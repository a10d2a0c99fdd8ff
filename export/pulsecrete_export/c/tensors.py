"""Tensors, as numpy arrays of nodes, so that moving, joining and slicing them costs no code.

Small ones are worked out number by number, which lets constants fold and branches be skipped.
"""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from pulsecrete_export.c.layers import layer, with_sum_fused
from pulsecrete_export.c.nodes import (
    DOUBLE,
    INTEGER,
    SINGLE,
    Helper,
    Node,
    concatenated,
    constant,
    sliced,
)
from pulsecrete_export.c.operators import apply, where

Tensor = np.ndarray  # of nodes, or of plain numbers if it is constant

DOT = Helper.of("dot")
_MOST_UNROLLED = 64
_MOST_UNROLLED_IN_NETWORK = 3  # only a network has tensors of float32


def is_constant(tensor: Tensor) -> bool:
    return tensor.dtype != object


def element_type(dtype: np.dtype) -> np.dtype:
    """A graph's 64-bit integers are only statuses and indices."""
    return INTEGER if dtype == np.int64 else dtype


def dtype_of(tensor: Tensor) -> np.dtype:
    return element_type(tensor.dtype) if is_constant(tensor) else tensor.flat[0].dtype


def nodes_of(tensor: Tensor) -> Tensor:
    if not is_constant(tensor):
        return tensor
    return _each_element(partial(constant, dtype=dtype_of(tensor)), tensor)


def folded(tensor: Tensor) -> Tensor:
    """As plain numbers, if all of its nodes are constants."""
    if not tensor.size or not all(each.is_constant for each in tensor.flat):
        return tensor
    return np.reshape([each.detail for each in tensor.flat], tensor.shape)


def elements(array: Node) -> Tensor:
    return np.array([sliced(array, offset) for offset in range(array.size)])


def as_array(tensor: Tensor) -> Node:
    if is_constant(tensor):
        return constant(tensor.ravel(), dtype_of(tensor))
    return concatenated(tensor.flat)


def elementwise(function: Callable[..., Node], *operands: Tensor) -> Tensor:
    operands = tuple(np.broadcast_arrays(*operands))
    if not _needs_loop(operands[0].size, dtype_of(operands[-1])):
        return _each_element(function, *map(nodes_of, operands))
    result = with_sum_fused(function(*map(_loop_operand, operands)))
    if not result.size:
        return np.full(operands[0].shape, result)
    return elements(result).reshape(operands[0].shape)


def matmul(left: Tensor, right: Tensor) -> Tensor:
    """Of matrices and vectors."""
    if is_constant(left) and left.ndim == 1 and (left == 1).all():
        return total(right, axis=0)
    shape = left.shape[:-1] + right.shape[1:]
    left, right = left.reshape(-1, left.shape[-1]), right.reshape(len(right), -1)
    if is_constant(left):  # the weights are read row by row
        return matmul(right.T, left.T).T.reshape(shape)
    return np.array([_row_times(row, right) for row in left]).reshape(shape)


def total(tensor: Tensor, axis: int) -> Tensor:
    terms = np.moveaxis(tensor, axis, 0)[..., None]
    if terms[0].size == 1 and _needs_loop(len(terms), dtype_of(terms)):
        found = Helper.of("sum").call(dtype_of(terms), as_array(terms), len(terms))
        return np.full(terms.shape[1:-1], found)
    return reduce(partial(elementwise, partial(apply, "Add")), terms)[..., 0]


def argmin(tensor: Tensor, axis: int) -> Tensor:
    def position_of_least(least: Node, *others: Node) -> Node:
        position = constant(0, INTEGER)
        for number, other in enumerate(others, start=1):
            is_less = apply("Less", other, least)
            position = where(is_less, constant(number, INTEGER), position)
            least = where(is_less, other, least)
        return position

    return _each_element(position_of_least, *np.moveaxis(tensor, axis, 0))


def look_up(table: Tensor, indices: Tensor) -> Tensor:
    """Entries or rows of a constant table, at indices that the graph works out."""
    whole, rows = as_array(table), [as_array(indices)]
    if table.ndim > 1:
        rows = [concatenated([index]) for index in indices.flat]
    width = table[0].size
    gather = partial(Helper.of("gather").call, whole.dtype, whole, width)
    found = [elements(gather(row, row.size, size=row.size * width)) for row in rows]
    return np.reshape(found, indices.shape + table.shape[1:])


def _needs_loop(count: int, dtype: np.dtype) -> bool:
    return count > (_MOST_UNROLLED_IN_NETWORK if dtype == SINGLE else _MOST_UNROLLED)


def _each_element(function: Callable[..., Node], *tensors: Tensor) -> Tensor:
    return np.asarray(np.frompyfunc(function, len(tensors), 1)(*tensors))


def _loop_operand(tensor: Tensor) -> Node:
    """One number if all are the same, or else an array."""
    flat = tensor.ravel()
    are_all_alike = flat.tobytes() == flat[:1].tobytes() * len(flat)  # NaN too
    return nodes_of(flat[:1])[0] if are_all_alike else as_array(flat)


def _row_times(row: Tensor, weights: Tensor) -> Tensor:
    dtype, (_, width) = dtype_of(row), weights.shape
    if not is_constant(weights):
        return np.array([DOT.call(dtype, as_array(row), as_array(x), len(row)) for x in weights.T])
    counts = np.count_nonzero(weights, axis=0)
    if counts.max() <= 1 or not _needs_loop(counts.sum(), dtype):
        return np.array([_weighted_sum(row, column) for column in weights.T])
    if dtype == DOUBLE:
        operands = as_array(row), as_array(weights), *weights.shape
        return elements(Helper.of("product").call(dtype, *operands, size=width))
    return elements(layer(as_array(row), weights))


def _weighted_sum(row: Tensor, weights: Tensor) -> Node:
    dtype, used = dtype_of(row), np.flatnonzero(weights)
    terms = [apply("Mul", row[index], constant(weights[index], dtype)) for index in used]
    return reduce(partial(apply, "Add"), terms, constant(0, dtype))
