"""Operators that work number by number: their C, their meaning, and what can be left out."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from pulsecrete_export.c.keys import key_of
from pulsecrete_export.c.nodes import BOOL, KEY, SINGLE, Helper, Node, concatenated, constant, node


class Operator(NamedTuple):
    """In the code, {f} is libm's suffix for float, and any other name is a file in helpers/."""

    code: str
    evaluate: Callable[..., Any]


OPERATORS = {
    "Abs": Operator("fabs{f}({0})", np.abs),
    "Add": Operator("{0} + {1}", np.add),
    "And": Operator("{0} & {1}", np.logical_and),
    "Div": Operator("{0} / {1}", np.divide),
    "Equal": Operator("{0} == {1}", np.equal),
    "Exp": Operator("{exp}({0})", np.exp),
    "IsNaN": Operator("{is_nan}({0})", np.isnan),
    "Key": Operator("{key}({0})", key_of),
    "Less": Operator("{0} < {1}", np.less),
    "LessOrEqual": Operator("{0} <= {1}", np.less_equal),
    "Log": Operator("{log}({0})", np.log),
    "Max": Operator("{larger}({0}, {1})", np.maximum),
    "Min": Operator("{smaller}({0}, {1})", np.minimum),
    "Mul": Operator("{0} * {1}", np.multiply),
    "Neg": Operator("-{0}", np.negative),
    "Not": Operator("!{0}", np.logical_not),
    "Or": Operator("{0} | {1}", np.logical_or),
    "Pow": Operator("pow{f}({0}, {1})", np.power),
    "Round": Operator("rint{f}({0})", np.rint),
    "RoundToSingle": Operator("{round_to_single}({0})", np.float32),
    "Sigmoid": Operator("{sigmoid}({0})", lambda x: 1 / (1 + np.exp(-x))),
    "Sqrt": Operator("sqrt{f}({0})", np.sqrt),
    "Sub": Operator("{0} - {1}", np.subtract),
    "Tanh": Operator("{tanh}({0})", np.tanh),
    "Where": Operator("{0} ? {1} : {2}", np.where),
}
COMPARISONS = ("Equal", "Less", "LessOrEqual")
_RESULT_TYPES: dict[str, np.dtype] = {"Key": KEY, "RoundToSingle": SINGLE}
_RESULT_TYPES |= dict.fromkeys((*COMPARISONS, "IsNaN"), BOOL)


def _like(value: Node, number: float) -> Node:
    return constant(number, value.dtype)


def _sign(x: Node) -> Node:
    otherwise = where(apply("Less", x, _like(x, 0)), _like(x, -1), x)
    return where(apply("Less", _like(x, 0), x), _like(x, 1), otherwise)


COMPOSITES: dict[str, Callable[..., Node]] = {
    "Clip": lambda x, low, high: apply("Min", apply("Max", x, low), high),
    "Greater": lambda a, b: apply("Less", b, a),
    "GreaterOrEqual": lambda a, b: apply("LessOrEqual", b, a),
    "Reciprocal": lambda x: apply("Div", _like(x, 1), x),
    "Relu": lambda x: apply("Max", x, _like(x, 0)),
    "Sign": _sign,
}
# The second operand with which each gives back its first.
_IDENTITIES = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1, "Max": -np.inf, "Min": np.inf}
_COMMUTATIVE = ("Add", "Mul", "Max", "Min", "And", "Or", "Equal")


def apply(operator: str, *operands: Node) -> Node:
    """Arrays have one size, and a number stands for all of an array's."""
    if operator in COMPOSITES:
        return COMPOSITES[operator](*operands)
    if operator in ("Max", "Min") and len(operands) > 2:
        return reduce(lambda a, b: apply(operator, a, b), operands)
    dtype = _RESULT_TYPES.get(operator, operands[-1].dtype)
    if all(operand.is_constant for operand in operands):
        with np.errstate(all="ignore"):
            return constant(OPERATORS[operator].evaluate(*(x.detail for x in operands)), dtype)
    if operator in _COMMUTATIVE and operands[0].is_constant:
        operands = operands[::-1]
    size = max(operand.size for operand in operands)
    simpler = _simplified(operator, *operands)
    if simpler and simpler.size == size:
        return simpler
    return node(operator, dtype, *operands, size=size)


def where(condition: Node, if_true: Node, if_false: Node) -> Node:
    return apply("Where", condition, if_true, if_false)


def key(value: Node) -> Node:
    """Of a double. keys.py has the reason."""
    if _has_constant_arm(value):
        return _on_each_arm(key, value)
    if value.operator == "Slice":  # by its address, which saves moving it between registers
        return Helper.of("key_at").call(KEY, concatenated([value]))
    return apply("Key", value)


def cast(value: Node, dtype: np.dtype) -> Node:
    if value.dtype == dtype:
        return value
    if value.is_constant:
        return constant(value.detail, dtype)
    if dtype == BOOL:
        return apply("Not", apply("Equal", value, _like(value, 0)))
    if value.operator == "Cast" and np.can_cast(value.operands[0].dtype, value.dtype):
        return cast(value.operands[0], dtype)
    return node("Cast", dtype, value, size=value.size)


def _simplified(operator: str, first: Node, *others: Node) -> Node | None:
    is_scalar = not any(operand.size for operand in (first, *others))
    if operator in _IDENTITIES and others[0].equals(_IDENTITIES[operator]):
        return first
    match operator:
        case "Mul" if others[0].equals(-1):
            return apply("Neg", first)
        case "Neg" | "Not" if first.operator == operator:
            return first.operands[0]
        case "And" if is_scalar:  # as branches, so that the second is worked out only if need be
            return where(first, others[0], _like(first, False))
        case "Or" if is_scalar:
            return where(first, _like(first, True), others[0])
        case "IsNaN":
            return _simplified_is_nan(first)
        case "Where":
            return _simplified_where(first, *others)
    return None


def _simplified_is_nan(value: Node) -> Node | None:
    if value.dtype.kind != "f" or (value.operator == "Cast" and value.operands[0].dtype == BOOL):
        return constant(False, BOOL)
    if value.operator in ("Neg", "Cast"):
        return apply("IsNaN", value.operands[0])
    return _on_each_arm(partial(apply, "IsNaN"), value) if _has_constant_arm(value) else None


def _has_constant_arm(value: Node) -> bool:
    return value.operator == "Where" and any(arm.is_constant for arm in value.operands[1:])


def _on_each_arm(function: Callable[[Node], Node], choice: Node) -> Node:
    condition, *arms = choice.operands
    return where(condition, *map(function, arms))


def _simplified_where(condition: Node, if_true: Node, if_false: Node) -> Node | None:
    if condition.is_constant and not condition.size:
        return if_true if condition.detail else if_false
    if condition.operator == "Not":
        return where(condition.operands[0], if_false, if_true)
    if if_false is condition:
        return where(condition, if_true, _like(condition, False))
    if if_true is if_false:
        return if_true
    if if_true.dtype == BOOL and if_true.equals(True) and if_false.equals(False):
        return condition
    if if_true.dtype == BOOL and if_true.equals(False) and if_false.equals(True):
        return apply("Not", condition)
    return None
