"""Choose each expression's precision: double for what decides a branch, and single for the rest.

A microcontroller has hardware for floats alone, and takes some fifty instructions to add doubles.
Loops over arrays of doubles stay as they are, since their long sums may cancel.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pulsecrete_export.c.comparisons import compared, is_nan
from pulsecrete_export.c.forests import forest_call
from pulsecrete_export.c.nodes import (
    BOOL,
    DOUBLE,
    SINGLE,
    Helper,
    Node,
    concatenated,
    constant,
    node,
    postorder,
    sliced,
)
from pulsecrete_export.c.operators import COMPARISONS, apply, cast, where
from pulsecrete_export.c.tensors import DOT

_SELECTIONS = ("Where", "Neg", "Max", "Min")
_WHOLE_ARITHMETIC = ("Add", "Sub", "Mul", *_SELECTIONS)
_LARGEST_WHOLE = 1000
_SUM_ERROR = 1e-5  # relative. It is ten times what floats lose in a mix's sums and ratios.


def lowered(roots: Sequence[Node], dtype: np.dtype) -> list[Node]:
    """The roots in single or double precision, in operators that C has."""
    versions = _Versions(roots)
    chosen = versions.single if dtype == SINGLE else versions.exact
    return [cast(chosen[root], dtype) for root in roots]


class _Rare(NamedTuple):
    """A value that is zero for most rows, so that a sum can pass it over."""

    is_zero: Node
    otherwise: Node


class _Versions:
    """Each expression exactly as the graph has it, and as single precision gives it."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self.exact: dict[Node, Node] = {}
        self.single: dict[Node, Node] = {}
        self._copies: set[Node] = set()  # of an argument or a constant, so cheap to keep exact
        self._counts: set[Node] = set()  # small whole numbers, which floats hold exactly
        self._estimates: set[Node] = set()  # made from a model's result, which is a float already
        self._rare: dict[Node, _Rare] = {}
        for each in postorder(roots):
            self._classify(each)
            self.exact[each] = self._exact(each)
            self.single[each] = self._single(each)

    def _classify(self, each: Node) -> None:
        numbers = [operand for operand in each.operands if operand.dtype != BOOL]
        is_moved = each.operator in ("Constant", "Argument", "Slice", *_SELECTIONS)
        if is_moved and self._copies.issuperset(numbers):
            self._copies.add(each)
        if _is_count(each) or (
            each.operator in _WHOLE_ARITHMETIC and self._counts.issuperset(numbers)
        ):
            self._counts.add(each)
        is_float_result = each.operator == "Call" and each.dtype == SINGLE
        if is_float_result or not self._estimates.isdisjoint(numbers):
            self._estimates.add(each)

    def _exact(self, each: Node) -> Node:
        operands = [self.exact[operand] for operand in each.operands]
        if each.operator == "Forest":
            return forest_call(each, self.exact, is_exact=True)
        if each.operator == "Cast" and (each.operands[0].dtype, each.dtype) == (DOUBLE, SINGLE):
            return apply("RoundToSingle", *operands)
        return _rebuilt(each, operands, each.dtype)

    def _single(self, each: Node) -> Node:
        dtype = SINGLE if each.dtype == DOUBLE else each.dtype
        if each.size and each.dtype != SINGLE:
            return self.exact[each]
        if each.operator == "Forest":
            return forest_call(each, self.exact, is_exact=False)
        if each.detail is DOT and each.operands[1] in self._copies:
            return self._dot_with_argument(*each.operands)
        if rare := self._as_rare(each):
            self._rare[each] = rare
            return where(rare.is_zero, constant(0, SINGLE), rare.otherwise)
        if each.operator == "Add" and (rare := self._rare.get(each.operands[1])):
            total = self.single[each.operands[0]]
            return where(rare.is_zero, total, apply("Add", total, rare.otherwise))
        if self._must_be_exact(each):
            return cast(self.exact[each], dtype)
        return _rebuilt(each, [self.single[operand] for operand in each.operands], dtype)

    def _must_be_exact(self, each: Node) -> bool:
        operands = each.operands
        if not operands or (each.operator == "Call" and each.dtype == DOUBLE):
            return True
        if each.operator == "Slice":
            return each.dtype != SINGLE
        if each.operator not in (*COMPARISONS, "IsNaN") or self._counts.issuperset(operands):
            return False
        if self._copies.issuperset(operands):
            return True
        # Rounding keeps a sign, and keeps NaN.
        is_kept = each.operator == "IsNaN" or any(operand.equals(0) for operand in operands)
        return not is_kept and self._estimates.isdisjoint(operands)

    def _as_rare(self, each: Node) -> _Rare | None:
        """An excess over the range, or its weighted square."""
        if excess := _as_excess(each):
            return _Rare(self._is_surely_at_most(*excess), cast(_cloned(self.exact[each]), SINGLE))
        first, *others = each.operands or [each]
        if each.operator == "Mul" and (rare := self._rare.get(first)):
            if others[0] is first:
                return rare._replace(otherwise=apply("Mul", rare.otherwise, rare.otherwise))
            if others[0].is_constant:
                return rare._replace(otherwise=apply("Mul", rare.otherwise, self.single[others[0]]))
        if each.operator == "Where" and (rare := self._rare.get(others[1])):
            condition = self.single[first]
            is_zero = apply("And", apply("Not", condition), rare.is_zero)
            return _Rare(is_zero, where(condition, self.single[others[0]], rare.otherwise))
        return None

    def _is_surely_at_most(self, value: Node, edge: Node) -> Node:
        if value in self._copies:
            return compared("LessOrEqual", self.exact[value], edge)
        safe_edge = edge.detail - abs(edge.detail) * _SUM_ERROR
        return compared("Less", self.single[value], constant(safe_edge, SINGLE))

    def _dot_with_argument(self, row: Node, argument: Node, count: Node) -> Node:
        parts = row.operands if row.operator == "Concat" else [row]
        floats = concatenated(cast(self.single[part], SINGLE) for part in parts)
        return Helper.of("dot_of_floats").call(SINGLE, floats, self.exact[argument], count)


def _is_count(each: Node) -> bool:
    if each.is_constant and not each.size:
        return float(each.detail).is_integer() and abs(float(each.detail)) <= _LARGEST_WHOLE
    return each.operator == "Cast" and each.operands[0].dtype == BOOL


def _as_excess(each: Node) -> tuple[Node, Node] | None:
    """The value and the edge in the range check's `value <= limit ? max(value, edge) - edge : NaN`.

    It is zero inside the range, and floats would miss a value that is only just outside.
    """
    if each.operator != "Where" or each.operands[0].operator != "LessOrEqual":
        return None
    (value, limit), excess = each.operands[0].operands, each.operands[1]
    larger = excess.operands[0] if excess.operator == "Sub" else excess
    if larger.operator != "Max" or larger.operands[0] is not value:
        return None
    edge = larger.operands[1]
    if not (edge.is_constant and limit.is_constant and edge.detail <= limit.detail):
        return None
    return (value, edge) if excess is apply("Sub", larger, edge) else None


def _cloned(root: Node) -> Node:
    """It shares no work with any other expression, so all of it stays inside its own branch."""
    clones: dict[Node, Node] = {}
    for each in postorder([root]):
        operands = tuple(clones[operand] for operand in each.operands)
        clone = Node(each.operator, each.dtype, operands, each.size, each.detail)
        clones[each] = clone if operands else each
    return clones[root]


def _rebuilt(each: Node, operands: list[Node], dtype: np.dtype) -> Node:
    match each.operator:
        case "Constant" | "Argument":
            return each
        case "Slice":
            return sliced(operands[0], each.detail, each.size)
        case "Concat":
            return concatenated(operands)
        case "Cast":
            return cast(operands[0], dtype)
        case "Call":
            return node("Call", dtype, *operands, size=each.size, detail=each.detail)
        case "IsNaN":
            return is_nan(*operands)
    if each.operator in COMPARISONS:
        return compared(each.operator, *operands)
    if each.operator in ("Max", "Min") and not operands[1].is_constant:
        return where(is_nan(operands[1]), operands[1], apply(each.operator, *operands))
    return apply(each.operator, *operands)
