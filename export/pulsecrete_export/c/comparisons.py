"""Comparisons that rest on numbers' bits, and not on what a compiler's options make of NaN."""

from pulsecrete_export.c.keys import KEY_OF_INFINITY
from pulsecrete_export.c.nodes import DOUBLE, KEY, Node, constant
from pulsecrete_export.c.operators import apply, key, where


def is_nan(value: Node) -> Node:
    found = apply("IsNaN", value)
    return _by_keys(found) if value.dtype == DOUBLE and not value.size else found


def _by_keys(test: Node) -> Node:
    """With each test for NaN in it made on a key."""
    if test.operator == "IsNaN" and test.operands[0].dtype == DOUBLE:
        return apply("Less", constant(KEY_OF_INFINITY, KEY), key(*test.operands))
    if test.operator == "Where":
        condition, *arms = test.operands
        return where(condition, *map(_by_keys, arms))
    return test


def compared(operator: str, left: Node, right: Node) -> Node:
    """False if either is NaN."""
    if left.dtype.kind != "f":
        return apply(operator, left, right)
    if left.operator == "Neg" and right.is_constant:
        return compared(operator, apply("Neg", right), *left.operands)
    if left.dtype == DOUBLE and not (left.size or right.size):
        # NaN's key is above all others, so only one on the right can pass.
        test = apply(operator, key(left), key(right))
        return apply("And", test, apply("Not", is_nan(right)))
    has_nan = apply("Or", is_nan(left), is_nan(right))
    return apply("And", apply(operator, left, right), apply("Not", has_nan))
