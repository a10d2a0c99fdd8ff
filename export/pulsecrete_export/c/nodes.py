"""Expressions, as a graph in which equal expressions are the same node."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

BOOL, INTEGER, KEY = np.dtype(bool), np.dtype(np.int32), np.dtype(np.int64)
SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


@dataclass(frozen=True, eq=False)
class Node:
    """A number, or an array of `size` numbers.

    The operator is one of operators.py, or one of these, with what its `detail` holds:
    Constant, its value; Argument, its name; Slice, the offset in its operand;
    Cast and Concat, nothing; Forest, the trees; Call, a `Helper`.
    """

    operator: str
    dtype: np.dtype
    operands: tuple["Node", ...] = field(default=(), repr=False)
    size: int = 0
    detail: Any = None

    @property
    def is_constant(self) -> bool:
        return self.operator == "Constant"

    def equals(self, number: float) -> bool:
        return self.is_constant and not self.size and bool(self.detail == number)


_INTERNED: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()


def node(
    operator: str, dtype: np.dtype, *operands: Node, size: int = 0, detail: Any = None
) -> Node:
    identity = detail.tobytes() if isinstance(detail, np.ndarray) else detail
    key = (operator, dtype, operands, size, identity)
    return _INTERNED.setdefault(key, Node(operator, dtype, operands, size, detail))


def constant(value: Any, dtype: np.dtype) -> Node:
    """A number, or a vector of them."""
    with np.errstate(over="ignore"):
        array = np.asarray(value).astype(dtype)
    return node("Constant", dtype, size=array.size if array.ndim else 0, detail=array)


def argument(name: str, dtype: np.dtype, size: int = 0) -> Node:
    return node("Argument", dtype, size=size, detail=name)


class Helper(NamedTuple):
    """A C function: a template with its parameters, or one that is already defined."""

    name: str
    parameters: tuple[tuple[str, Hashable], ...] = ()

    @classmethod
    def of(cls, name: str, **parameters: Hashable) -> "Helper":
        return cls(name, tuple(parameters.items()))

    def call(self, dtype: np.dtype, *arguments: Node | int, size: int = 0) -> Node:
        """A number is returned, and an array is written to one more argument."""
        operands = [x if isinstance(x, Node) else constant(x, INTEGER) for x in arguments]
        return node("Call", dtype, *operands, size=size, detail=self)


def sliced(array: Node, offset: int, size: int = 0) -> Node:
    """So many of the array's numbers, or with no size, one."""
    if array.operator == "Slice":
        return sliced(array.operands[0], array.detail + offset, size)
    if size == array.size:
        return array
    return node("Slice", array.dtype, array, size=size, detail=offset)


def concatenated(parts: Iterable[Node]) -> Node:
    """An array of numbers and arrays. Those that lie side by side already are not copied."""
    parts = list(parts)
    if all(part.is_constant for part in parts):
        return constant(np.hstack([part.detail for part in parts]), parts[0].dtype)
    runs = parts[:1]
    for part in parts[1:]:
        last = runs[-1]
        if _follows(part, last):
            runs[-1] = sliced(last.operands[0], last.detail, length(last) + length(part))
        else:
            runs.append(part)
    first = runs[0]
    if len(runs) == 1 and first.size:
        return first
    if len(runs) == 1 and first.operator == "Slice":
        return sliced(first.operands[0], first.detail, 1)
    return node("Concat", parts[0].dtype, *runs, size=sum(map(length, runs)))


def length(value: Node) -> int:
    return value.size or 1


def _follows(part: Node, last: Node) -> bool:
    are_of_one_array = part.operator == last.operator == "Slice" and part.operands == last.operands
    return are_of_one_array and part.detail == last.detail + length(last)


def postorder(roots: Iterable[Node], skip: Callable[[Node], bool] = lambda _: False) -> list[Node]:
    """The roots and all that they need, depth first, so that few values wait to be used."""
    order: list[Node] = []
    seen: set[Node] = set()
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        current, is_ready = pending.pop()
        if is_ready:
            order.append(current)
        elif current not in seen and not skip(current):
            seen.add(current)
            pending.append((current, True))
            pending += [(operand, False) for operand in reversed(current.operands)]
    return order
