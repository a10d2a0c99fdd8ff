"""Matrix products and sums."""

from functools import partial, reduce

import numpy as np

from pulsecrete_export.c.elementwise import Elementwise
from pulsecrete_export.c.function import BufferCell, Code, Function, Helper, Tensor, Value
from pulsecrete_export.c.unit import TranslationUnit, c_type

_FLOATS_PER_VECTOR = 4
_MOST_SUMS_IN_REGISTERS = 48


class Products:
    def __init__(self, function: Function, unit: TranslationUnit) -> None:
        self._function, self._unit = function, unit
        self._each = Elementwise(function, unit)

    def matmul(self, left: Value, right: Value) -> Tensor:
        """Of matrices and vectors."""
        if isinstance(right, Tensor) and _is_vector_of_ones(left):
            return self.sum(right, axis=0)
        shape = left.shape[:-1] + right.shape[1:]
        left, right = reshaped(left, -1, left.shape[-1]), reshaped(right, right.shape[0], -1)
        is_turned = not isinstance(left, Tensor)  # the weights are read row by row
        if is_turned:
            left, right = transposed(right), transposed(left)
        rows = self._function.tensor(left)
        cells = np.array([self._row_times(rows.at(row), right).cells for row in rows.cells])
        return rows.at((cells.T if is_turned else cells).reshape(shape))

    def sum(self, tensor: Tensor, axis: int) -> Tensor:
        cells = np.moveaxis(tensor.cells, axis, 0)
        if cells[0].size > 1:
            return reduce(partial(self._each.apply, "Add"), map(tensor.at, cells))
        total = self._function.buffer(1, tensor.dtype)
        start = self._function.side_by_side(tensor.at(cells), "address")
        code: Code = [self._helper("sum", tensor), "(", start, f", {len(cells)})"]
        self._function.add(BufferCell(total), code)
        return tensor.at(np.full(cells.shape[1:], total.first_cell))

    def argmin(self, tensor: Tensor, axis: int) -> Tensor:
        """The position of the smallest value along an axis."""
        least, *others = map(tensor.at, np.moveaxis(tensor.cells, axis, 0))
        position = self._function.tensor(np.zeros(least.shape, dtype=np.int64))
        for number, other in enumerate(others, start=1):
            is_less = self._each.apply("Less", other, least)
            position = self._each.apply("Where", is_less, np.array(number), position)
            least = self._each.apply("Where", is_less, other, least)
        return position

    def _row_times(self, row: Tensor, weights: Value) -> Tensor:
        width = weights.shape[1]
        if not isinstance(weights, Tensor):
            if (np.count_nonzero(weights, axis=0) <= 1).all():
                return self._scaled(row, weights)
            if weights.dtype == np.float32 and width > 1:  # so that compilers use vector code
                weights = np.pad(weights, ((0, 0), (0, -width % _FLOATS_PER_VECTOR)))
        count, padded = weights.shape
        result = self._function.buffer(padded, row.dtype)
        unrolled = row.dtype == np.float32 and padded <= _MOST_SUMS_IN_REGISTERS
        template, sizes = ("layer", f"{count}") if unrolled else ("product", f"{count}, {padded}")
        helper = self._helper(template, row, padded if unrolled else None)
        source, matrix = (self._function.side_by_side(each, "address") for each in (row, weights))
        target = BufferCell(result, 0, "address")
        call: Code = [helper, "(", source, ", ", matrix, f", {sizes}, ", target, ")"]
        self._function.add(target, call, None)
        return row.at(self._function.tensor(result).cells[:width])

    def _scaled(self, row: Tensor, weights: np.ndarray) -> Tensor:
        """The product with a matrix that only picks cells and scales them."""
        picked, scales = row.cells[np.abs(weights).argmax(axis=0)], weights.sum(axis=0)
        zero = self._function.tensor(np.zeros(1, row.dtype)).cells
        result = row.at(np.where(scales == 0, zero, picked))
        return result if np.isin(scales, (0, 1)).all() else self._each.apply("Mul", result, scales)

    def _helper(self, template: str, tensor: Tensor, width: int | None = None) -> Helper:
        kind = c_type(tensor.dtype)
        name = f"{template}_{width or kind}"
        return partial(self._unit.helper, template, name, kind=kind, width=width)


def _is_vector_of_ones(value: Value) -> bool:
    return not isinstance(value, Tensor) and value.ndim == 1 and bool((value == 1).all())


def reshaped(value: Value, *shape: int) -> Value:
    if isinstance(value, Tensor):
        return value.at(value.cells.reshape(shape))
    return value.reshape(shape)


def transposed(value: Value) -> Value:
    return value.at(value.cells.T) if isinstance(value, Tensor) else value.T
