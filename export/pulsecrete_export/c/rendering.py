"""Write a function's statements as C: drop the unread, join loops, and share out the stack."""

from collections import Counter, defaultdict

from pulsecrete_export.c.function import Buffer, BufferCell, Function, Helper, Statement
from pulsecrete_export.c.unit import BYTES, TranslationUnit, literal

_ARRAYS = {"double": "doubles", "float": "floats", "int32_t": "integers"}
_MOST_JOINED_PARTS = 40  # of an expression, so that it can still be read


def render(function: Function, unit: TranslationUnit, result: Buffer) -> tuple[str, int]:
    """The lines between the function's braces, which fill `result`, and its arrays' bytes."""
    statements = _with_loops_joined(_needed(function.statements, result))
    memory = _Memory(statements, unit)
    lines = [memory.line(statement) for statement in statements]
    arrays = [f"{kind} {_ARRAYS[kind]}[{size}];" for kind, size in memory.sizes.items()]
    text = "\n".join(f"    {line}" for line in [*arrays, *lines])
    return text, sum(size * BYTES[kind] for kind, size in memory.sizes.items())


def _needed(statements: list[Statement], result: Buffer) -> list[Statement]:
    read, kept = {result}, []
    for statement in reversed(statements):
        if statement.target.buffer in read:
            read.update(place.buffer for place in statement.reads())
            kept.append(statement)
    return kept[::-1]


def _with_loops_joined(statements: list[Statement]) -> list[Statement]:
    """Where one loop alone reads all that another writes, it takes over that one's expression."""
    readers = Counter(place.buffer for statement in statements for place in statement.reads())
    waiting: dict[BufferCell, Statement] = {}
    joined = set()
    for statement in statements:
        code: list[str | BufferCell | Helper] = []
        for part in statement.code:
            source = waiting.get(part) if isinstance(part, BufferCell) else None
            if source and source.count == statement.count:
                code += ["(", *source.code, ")"]
                joined.add(source)
            else:
                code.append(part)
        statement.code = code
        target = statement.target
        fills_buffer = target.form == "run" and statement.count == target.buffer.size
        if fills_buffer and readers[target.buffer] == 1 and len(code) <= _MOST_JOINED_PARTS:
            waiting[target] = statement
    return [statement for statement in statements if statement not in joined]


class _Memory:
    """Where each buffer lies: in a variable, or in an array that others use before and after."""

    def __init__(self, statements: list[Statement], unit: TranslationUnit) -> None:
        self._unit = unit
        self.sizes: dict[str, int] = {}
        self._variables: dict[Buffer, str] = {}
        self._offsets: dict[Buffer, int] = {}
        last_read = {p.buffer: turn for turn, s in enumerate(statements) for p in s.reads()}
        in_use: dict[str, list[Buffer]] = defaultdict(list)
        for turn, statement in enumerate(statements):
            buffer = statement.target.buffer
            if buffer.name or buffer in self._offsets:
                continue
            if buffer.is_pointer or (buffer.size == 1 and statement.count):
                self._variables[buffer] = f"v{len(self._variables)}"
                continue
            others = [other for other in in_use[buffer.kind] if last_read[other] >= turn]
            self._offsets[buffer] = start = self._first_gap(others, buffer.size)
            in_use[buffer.kind] = [*others, buffer]
            self.sizes[buffer.kind] = max(self.sizes.get(buffer.kind, 0), start + buffer.size)

    def _first_gap(self, in_use: list[Buffer], size: int) -> int:
        start = 0
        for other in sorted(in_use, key=self._offsets.__getitem__):
            if start + size <= self._offsets[other]:
                break
            start = self._offsets[other] + other.size
        return start

    def line(self, statement: Statement) -> str:
        buffer, code = statement.target.buffer, "".join(map(self._text, statement.code))
        if buffer in self._variables:
            star = "*" if buffer.is_pointer else ""
            return f"const {buffer.kind} {star}{self._variables[buffer]} = {code};"
        if statement.count is None:
            return f"{code};"
        loop = f"for (int i = 0; i < {statement.count}; i++) " if statement.count > 1 else ""
        return f"{loop}{self._place(statement.target)} = {code};"

    def _text(self, part: str | BufferCell | Helper) -> str:
        if isinstance(part, BufferCell):
            return self._place(part)
        return part if isinstance(part, str) else part()

    def _place(self, place: BufferCell) -> str:
        buffer, offset, form = place
        if buffer.values is not None and form == "cell":
            number = literal(buffer.values[offset], buffer.kind)
            return f"({number})" if number.startswith("-") else number
        if buffer in self._variables and not buffer.is_pointer:
            return ("&" if form == "address" else "") + self._variables[buffer]

        if buffer.values is not None:
            array = self._unit.table(buffer.values)
        elif buffer in self._offsets:
            array, offset = _ARRAYS[buffer.kind], offset + self._offsets[buffer]
        else:
            array = buffer.name or self._variables[buffer]
        if form == "address":
            return f"{array} + {offset}" if offset else array
        if form == "run":
            return f"{array}[{offset} + i]" if offset else f"{array}[i]"
        return f"{array}[{offset}]"
