"""Operators that work cell by cell."""

from collections.abc import Sequence
from functools import partial
from string import Formatter

import numpy as np

from pulsecrete_export.c.function import BufferCell, Code, Function, Helper, Tensor, Value
from pulsecrete_export.c.unit import TranslationUnit, c_type

# Each names an operand once, as a whole expression may stand in for it.
# {f} is libm's suffix for float, and any other name in braces is a file in helpers/.
EXPRESSIONS = {
    "Abs": "fabs{f}({0})",
    "Add": "{0} + {1}",
    "And": "{0} & {1}",
    "Clip": "{smaller}({larger}({0}, {1}), {2})",
    "Div": "{0} / {1}",
    "Equal": "{0} == {1}",
    "Exp": "exp{f}({0})",
    "Greater": "{0} > {1}",
    "GreaterOrEqual": "{0} >= {1}",
    "IsNaN": "isnan({0}) != 0",
    "Less": "{0} < {1}",
    "LessOrEqual": "{0} <= {1}",
    "Log": "log{f}({0})",
    "Max": "{larger}({0}, {1})",
    "Min": "{smaller}({0}, {1})",
    "Mul": "{0} * {1}",
    "Neg": "-{0}",
    "Not": "!{0}",
    "Or": "{0} | {1}",
    "Pow": "pow{f}({0}, {1})",
    "Reciprocal": "1 / {0}",
    "Relu": "{relu}({0})",
    "Round": "rint{f}({0})",
    "Sigmoid": "{sigmoid}({0})",
    "Sign": "{sign}({0})",
    "Sqrt": "sqrt{f}({0})",
    "Sub": "{0} - {1}",
    "Tanh": "{tanh}({0})",
    "Where": "{0} ? {1} : {2}",
}
_TESTS = ("Equal", "Greater", "GreaterOrEqual", "IsNaN", "Less", "LessOrEqual")
_CASTS = {"bool": "{0} != 0", "float32": "{rounded}({0})"}
_SHORTEST_LOOP = 4


class Elementwise:
    def __init__(self, function: Function, unit: TranslationUnit) -> None:
        self._function, self._unit = function, unit

    def apply(self, operator: str, *operands: Value) -> Tensor:
        if operator in ("Max", "Min") and len(operands) > 2:
            return self.apply(operator, self.apply(operator, *operands[:2]), *operands[2:])
        dtype = np.dtype(bool) if operator in _TESTS else operands[-1].dtype
        return self._each(EXPRESSIONS[operator], operands, dtype)

    def cast(self, value: Value, dtype: np.dtype) -> Tensor:
        if dtype == value.dtype:
            return self._function.tensor(value)
        expression = _CASTS.get(dtype.name, f"({c_type(dtype)}){{0}}")
        return self._each(expression, [value], dtype)

    def _each(self, expression: str, operands: Sequence[Value], dtype: np.dtype) -> Tensor:
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        spread = [self._spread(operand, shape) for operand in operands]
        kind, count = c_type(operands[-1].dtype), int(np.prod(shape))
        if count >= _SHORTEST_LOOP:
            target = self._function.buffer(count, dtype)
            code = self._code(expression, kind, [self._in_loop(operand) for operand in spread])
            self._function.add(BufferCell(target, 0, "run"), code, count)
            return Tensor(self._function.tensor(target).cells.reshape(shape), dtype)

        cells = []
        for own in zip(*(self._function.tensor(each).cells for each in spread), strict=True):
            target = self._function.buffer(1, dtype)
            places = [self._function.place(cell) for cell in own]
            self._function.add(BufferCell(target), self._code(expression, kind, places))
            cells.append(target.first_cell)
        return Tensor(np.array(cells, dtype=np.int64).reshape(shape), dtype)

    def _spread(self, operand: Value, shape: tuple[int, ...]) -> Value:
        if isinstance(operand, Tensor):
            return operand.at(np.broadcast_to(operand.cells, shape).ravel())
        return np.broadcast_to(operand, shape).ravel()

    def _in_loop(self, operand: Value) -> BufferCell:
        entries = operand.cells if isinstance(operand, Tensor) else operand
        are_all_alike = entries.tobytes() == entries[:1].tobytes() * len(entries)  # NaN too
        if not are_all_alike:
            return self._function.side_by_side(operand, "run")
        first = operand if isinstance(operand, Tensor) else self._function.tensor(operand[:1])
        return self._function.place(first.cells[0])

    def _code(self, expression: str, kind: str, places: Sequence[BufferCell]) -> Code:
        code: list[str | BufferCell | Helper] = []
        for text, name, _, _ in Formatter().parse(expression):
            code.append(text)
            if name == "f":
                code.append("f" if kind == "float" else "")
            elif name and name.isdigit():
                code.append(places[int(name)])
            elif name:
                code.append(partial(self._unit.helper, name, f"{name}_{kind}", kind=kind))
        return code
