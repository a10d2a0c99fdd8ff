"""Write a function's statements as C, and share out its stack."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from string import Formatter

import numpy as np

from pulsecrete_export.c.nodes import Node, length
from pulsecrete_export.c.operators import OPERATORS
from pulsecrete_export.c.scheduling import Assignment, If, Schedule, Statement
from pulsecrete_export.c.unit import LINE_WIDTH, TranslationUnit, c_type, literal

_ARRAYS = {"double": "doubles", "float": "floats", "int32_t": "integers", "uint32_t": "bins"}
_INDENT = "    "


def define_function(
    unit: TranslationUnit, name: str, arguments: Sequence[Node], schedule: Schedule
) -> None:
    """After its arguments, it takes the array `result`."""
    parameters = [
        f"const {c_type(each.dtype)} {'*' if each.size else ''}{each.detail}" for each in arguments
    ]
    parameters.append(f"{c_type(schedule.dtype)} *result")
    renderer = _Renderer(unit, schedule)
    lines = [*renderer.declarations(), "", *renderer.lines(schedule.statements)]
    body = textwrap.indent("\n".join(lines), _INDENT)
    unit.define(name, f"static NOINLINE void {name}({', '.join(parameters)})\n{{\n{body}\n}}")


def _assignments(statements: list[Statement]) -> Iterator[Assignment]:
    for statement in statements:
        if isinstance(statement, If):
            yield Assignment(-1, statement.condition)
            yield from _assignments(statement.if_true + statement.if_false)
        else:
            yield statement


class _Renderer:
    """A number has a variable. An array lies in one that others use before it and after it."""

    def __init__(self, unit: TranslationUnit, schedule: Schedule) -> None:
        self._unit, self._schedule = unit, schedule
        assignments = list(_assignments(schedule.statements))
        targets: dict[Node, int] = {}  # each with the turn at which it is first written
        for turn, (target, _) in enumerate(assignments):
            if isinstance(target, Node):
                targets.setdefault(target, turn)
        numbers = [target for target in targets if not target.size]
        self._variables = {number: f"v{n}" for n, number in enumerate(numbers)}
        last_read = {
            read: turn
            for turn, assignment in enumerate(assignments)
            for read in self._reads(assignment)
        }
        self._array_sizes: dict[str, int] = defaultdict(int)
        self._offsets: dict[Node, int] = {}
        in_use: dict[str, list[Node]] = defaultdict(list)
        for array in (target for target in targets if target.size):
            kind = c_type(array.dtype)
            others = [other for other in in_use[kind] if last_read[other] >= targets[array]]
            self._offsets[array] = start = self._first_gap(others, array.size)
            in_use[kind] = [*others, array]
            self._array_sizes[kind] = max(self._array_sizes[kind], start + array.size)

    def declarations(self) -> Iterator[str]:
        """Each variable starts at zero, as a compiler cannot see that a branch has set it."""
        for kind, size in self._array_sizes.items():
            yield f"{kind} {_ARRAYS[kind]}[{size}];"
        by_kind = defaultdict(list)
        for number, name in self._variables.items():
            by_kind[c_type(number.dtype)].append(f"{name}=0")
        for kind, names in by_kind.items():
            text = f"{kind} {', '.join(names)};"
            yield from textwrap.wrap(text, LINE_WIDTH - len(_INDENT), subsequent_indent=_INDENT)

    def lines(self, statements: list[Statement]) -> Iterator[str]:
        for statement in statements:
            if isinstance(statement, Assignment):
                yield from self._assignment(*statement)
                continue
            yield f"if ({self._value(statement.condition)}) {{"
            yield from (_INDENT + line for line in self.lines(statement.if_true))
            if statement.if_false:
                yield "} else {"
                yield from (_INDENT + line for line in self.lines(statement.if_false))
            yield "}"

    def _reads(self, assignment: Assignment) -> Iterator[Node]:
        target, value = assignment
        if target is value or self._schedule.is_inline(value):
            return self._schedule.reads(value)
        return iter([value])

    def _first_gap(self, in_use: list[Node], size: int) -> int:
        start = 0
        for other in sorted(in_use, key=self._offsets.__getitem__):
            if start + size <= self._offsets[other]:
                break
            start = self._offsets[other] + other.size
        return start

    def _assignment(self, target: Node | int, value: Node) -> Iterator[str]:
        if isinstance(target, int):
            yield f"result[{target}] = {self._value(value)};"
        elif target is not value:
            yield f"{_loop(target.size)}{self._value(target)} = {self._value(value)};"
        elif value.operator == "Call" and value.size:
            yield f"{self._call(value, self._address(value))};"
        elif value.operator == "Concat":
            yield from self._copies(value)
        else:
            yield f"{_loop(value.size)}{self._value(value)} = {self._expression(value)};"

    def _copies(self, whole: Node) -> Iterator[str]:
        array, offset = self._place(whole)
        for part in whole.operands:
            yield f"{_loop(part.size)}{_element(array, offset, part.size)} = {self._value(part)};"
            offset += length(part)

    def _expression(self, each: Node) -> str:
        if each.operator == "Call":
            return self._call(each)
        operands = [self._value(operand) for operand in each.operands]
        if each.operator == "Cast":
            return f"({c_type(each.dtype)}){operands[0]}"
        code, kind = OPERATORS[each.operator].code, c_type(each.operands[-1].dtype)
        names = {name for _, name, _, _ in Formatter().parse(code) if name and name[0].isalpha()}
        helpers = {name: self._unit.helper(name, kind) for name in names - {"f"}}
        return code.format(*operands, f="f" if kind == "float" else "", **helpers)

    def _call(self, call: Node, *result: str) -> str:
        kinds = [c_type(operand.dtype) for operand in call.operands]
        template, parameters = call.detail
        name = self._unit.helper(template, c_type(call.dtype), kinds=kinds, **dict(parameters))
        arguments = [self._address(x) if x.size else self._value(x) for x in call.operands]
        return f"{name}({', '.join([*arguments, *result])})"

    def _value(self, each: Node) -> str:
        """A number, or an array's element `i`."""
        if each in self._variables:
            return self._variables[each]
        if each.is_constant and not each.size:
            return self._literal(each)
        if each.operator == "Argument" and not each.size:
            return each.detail
        if each.operands and each.operator != "Slice" and self._schedule.is_inline(each):
            return f"({self._expression(each)})"
        return _element(*self._place(each), each.size)

    def _literal(self, number: Node) -> str:
        kind = c_type(number.dtype)
        if np.isnan(number.detail):
            return f"{self._unit.helper('not_a_number', kind)}()"
        text = literal(number.detail, kind)
        return f"({text})" if text.startswith("-") else text

    def _address(self, each: Node) -> str:
        array, offset = self._place(each)
        return f"{array} + {offset}" if offset else array

    def _place(self, each: Node) -> tuple[str, int]:
        """The array in which it lies, and where."""
        if each.operator == "Slice":
            array, offset = self._place(each.operands[0])
            return array, offset + each.detail
        if each.operator == "Argument":
            return each.detail, 0
        if each.is_constant:
            return self._unit.table(each.detail), 0
        return _ARRAYS[c_type(each.dtype)], self._offsets[each]


def _loop(size: int) -> str:
    return f"for (int i = 0; i < {size}; i++) " if size else ""


def _element(array: str, offset: int, is_in_loop: int) -> str:
    if not is_in_loop:
        return f"{array}[{offset}]"
    return f"{array}[{offset} + i]" if offset else f"{array}[i]"
