"""Put expressions in order, and work out each only in the branch that needs it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from pulsecrete_export.c.nodes import Node, postorder
from pulsecrete_export.c.operators import OPERATORS

Path = tuple[tuple[Node, bool], ...]  # the conditions of the branches that lead to a statement
_MOST_FUSED = 12  # operators in one expression, so that it can still be read


class Assignment(NamedTuple):
    """`target` is a node's own variable or array, or a position in the function's result."""

    target: Node | int
    value: Node


class If(NamedTuple):
    condition: Node
    if_true: list["Statement"]
    if_false: list["Statement"]


Statement = Assignment | If


class Schedule:
    """`conditions` has, by position, those of the results that are not always written."""

    def __init__(
        self, results: Sequence[Node], conditions: Mapping[int, Node] | None = None
    ) -> None:
        self.dtype = results[0].dtype
        self._order = postorder(results)
        self._paths: dict[Node, Path] = {}
        self._fused: set[Node] = set()
        self._done: set[Node] = set()
        wanted = [(conditions or {}).get(position) for position in range(len(results))]
        for result, condition in zip(results, wanted, strict=True):
            self._add_use(result, ((condition, True),) if condition else ())
        self._find_paths()
        self._find_fused(results)

        self.statements: list[Statement] = []
        for condition, group in groupby(range(len(results)), key=wanted.__getitem__):
            own = {position: results[position] for position in group}
            if condition is None:
                self.statements += self._results(own, ())
                continue
            for result in own.values():  # what it shares with other results
                self.statements += self._block(result, ())
            self.statements.append(If(condition, self._results(own, ((condition, True),)), []))

    def is_inline(self, each: Node) -> bool:
        """Whether it is written where it is used, and has no statement of its own."""
        return each.operator in ("Constant", "Argument", "Slice") or each in self._fused

    def reads(self, each: Node) -> Iterator[Node]:
        """The variables and arrays in its expression."""
        for operand in each.operands:
            yield from self.reads(operand) if self.is_inline(operand) else [operand]

    def _add_use(self, each: Node, path: Path) -> None:
        """A node belongs in the innermost branch that holds all of its uses."""
        self._paths[each] = _common_start(self._paths.get(each, path), path)

    def _find_paths(self) -> None:
        for each in reversed(self._order):
            for position, operand in enumerate(each.operands):
                path = self._paths[each]
                if _is_choice(each) and position:
                    path += ((each.operands[0], position == 1),)
                self._add_use(operand, path)

    def _find_fused(self, roots: Sequence[Node]) -> None:
        """An expression takes over the work of an operand that nothing else reads."""
        uses = Counter([*roots, *(operand for each in self._order for operand in each.operands)])
        operators: dict[Node, int] = {}  # in each expression that may itself be taken over
        for each in filter(_is_elementwise, self._order):
            count = 1
            for operand in each.operands:
                joined = count + operators.get(operand, _MOST_FUSED)
                if uses[operand] == 1 and operand.size == each.size and joined <= _MOST_FUSED:
                    self._fused.add(operand)
                    count = joined
            if all(len(self._paths[read]) <= len(self._paths[each]) for read in self.reads(each)):
                operators[each] = count  # no branch of it has statements

    def _results(self, results: Mapping[int, Node], path: Path) -> list[Statement]:
        statements: list[Statement] = []
        for position, value in results.items():
            statements += [*self._block(value, path), Assignment(position, value)]
        return statements

    def _block(self, root: Node, path: Path) -> list[Statement]:
        """What is still needed for the root, and belongs on this path."""
        statements: list[Statement] = []
        for each in postorder([root], skip=self._done.__contains__):
            if self._paths[each] != path or each in self._done:
                continue
            if not self.is_inline(each):
                statements.append(self._statement(each, path))
            self._done.add(each)
        return statements

    def _statement(self, each: Node, path: Path) -> Statement:
        if not _is_choice(each):
            return Assignment(each, each)
        condition, *arms = each.operands
        blocks = [
            self._block(arm, (*path, (condition, side)))
            for arm, side in zip(arms, (True, False), strict=True)
        ]
        if not any(blocks):
            return Assignment(each, each)
        if_true, if_false = (
            [*block, Assignment(each, arm)] for block, arm in zip(blocks, arms, strict=True)
        )
        return If(condition, if_true, if_false)


def _is_choice(each: Node) -> bool:
    return each.operator == "Where" and not each.operands[0].size


def _is_elementwise(each: Node) -> bool:
    return each.operator in OPERATORS or each.operator == "Cast"


def _common_start(first: Path, second: Path) -> Path:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return first[: next(differing, len(second))]
