"""One C function, a statement at a time.

A tensor is an array of the numbers of its cells, so moving, joining and slicing tensors costs no
code. Each cell is written once, and memory is shared out when the function is complete.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.core.api import Ints
from pulsecrete_export.c.unit import c_type


@dataclass(eq=False)
class Buffer:
    """Cells side by side: a constant's `values`, an argument with a `name`, or working memory."""

    first_cell: int
    size: int
    dtype: np.dtype
    values: np.ndarray | None = None
    name: str = ""
    is_pointer: bool = False  # into a table, at a place that is known only when the code runs

    @property
    def kind(self) -> str:
        return c_type(self.dtype)


class Tensor(NamedTuple):
    cells: Ints
    dtype: np.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self.cells.shape

    def at(self, cells: Ints) -> "Tensor":
        return Tensor(np.asarray(cells), self.dtype)


Value = Tensor | np.ndarray  # an array is a constant


class BufferCell(NamedTuple):
    """A cell of a buffer; the cells from it on, as a loop's `i` counts; or its address."""

    buffer: Buffer
    offset: int = 0
    form: str = "cell"  # or "run", or "address"


# Defines a function or table and gives its name, but only if a statement that names it is kept.
Helper = Callable[[], str]
Code = Sequence[str | BufferCell | Helper]


@dataclass(eq=False)
class Statement:
    """`target = code`, for each of `count` cells. With no count, the code writes the target."""

    target: BufferCell
    code: Code
    count: int | None = 1

    def reads(self) -> Iterator[BufferCell]:
        places = (part for part in self.code if isinstance(part, BufferCell))
        return (place for place in places if place.buffer is not self.target.buffer)


@dataclass
class Function:
    statements: list[Statement] = field(default_factory=list)
    _buffers: list[Buffer] = field(default_factory=list)
    _starts: list[int] = field(default_factory=list)
    _gathered: dict[bytes, Buffer] = field(default_factory=dict)

    def buffer(self, size: int, dtype: np.dtype | type, name: str = "") -> Buffer:
        # A gap between buffers keeps a run of cells within one.
        start = self._starts[-1] + self._buffers[-1].size + 1 if self._buffers else 0
        self._buffers.append(Buffer(start, size, np.dtype(dtype), name=name))
        self._starts.append(start)
        return self._buffers[-1]

    def tensor(self, value: Value | Buffer) -> Tensor:
        """The cells of a buffer or of a constant."""
        if isinstance(value, Tensor):
            return value
        if isinstance(value, Buffer):
            return Tensor(value.first_cell + np.arange(value.size), value.dtype)
        buffer = self.buffer(value.size, value.dtype)
        buffer.values = value.ravel()
        cells = self.tensor(buffer)
        return cells.at(cells.cells.reshape(value.shape))

    def place(self, cell: Any, form: str = "cell") -> BufferCell:
        buffer = self._buffers[bisect_right(self._starts, cell) - 1]
        return BufferCell(buffer, int(cell) - buffer.first_cell, form)

    def folded(self, tensor: Tensor) -> Value:
        """The tensor as a constant, if all of its cells are."""
        values = []
        for cell in tensor.cells.flat:
            buffer, offset, _ = self.place(cell)
            if buffer.values is None:
                return tensor
            values.append(buffer.values[offset])
        return np.array(values, tensor.dtype).reshape(tensor.shape)

    def add(self, target: BufferCell, code: Code, count: int | None = 1) -> None:
        self.statements.append(Statement(target, code, count))

    def call(self, name: str | Helper, row: Value, width: int, dtype: type = float) -> Tensor:
        """The row of results that `name(row, result)` writes."""
        result = self.buffer(width, dtype)
        source, target = self.side_by_side(row, "address"), BufferCell(result, 0, "address")
        self.add(target, [name, "(", source, ", ", target, ")"], None)
        return Tensor(self.tensor(result).cells[None], result.dtype)

    def side_by_side(self, value: Value, form: str) -> BufferCell:
        """The start of the value's cells in order, after copying them together if need be."""
        cells = self.tensor(value).cells.ravel()
        if (np.diff(cells) == 1).all():
            return self.place(cells[0], form)
        if cells.tobytes() not in self._gathered:
            self._gathered[cells.tobytes()] = self.buffer(len(cells), value.dtype)
            self.copy(cells, self._gathered[cells.tobytes()])
        return BufferCell(self._gathered[cells.tobytes()], 0, form)

    def copy(self, cells: Ints, target: Buffer) -> None:
        offset = 0
        for run in np.split(cells, np.flatnonzero(np.diff(cells) != 1) + 1):
            form = "run" if len(run) > 1 else "cell"
            self.add(BufferCell(target, offset, form), [self.place(run[0], form)], len(run))
            offset += len(run)
