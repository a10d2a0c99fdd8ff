"""What the functions of one source file share: tables, helpers and each other."""

from itertools import count

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from pulsecrete_export.c.values import bytes_of, c_type, initialiser, literal

_TEMPLATES = Environment(
    loader=PackageLoader("pulsecrete_export.c", "helpers"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class TranslationUnit:
    """A source file's definitions. Each is added on its first use, so none is unused."""

    def __init__(self) -> None:
        self.table_bytes = 0
        self._tables: dict[tuple[str, bytes], str] = {}
        self._numbers = count()
        self._data: list[str] = []
        self._code: dict[str, str] = {}

    def table(self, values: np.ndarray) -> str:
        """The name of a constant array."""
        kind = c_type(values.dtype)
        key = (kind, values.tobytes())
        if key not in self._tables:
            name = self._tables[key] = self.new_name("table")
            entries = initialiser(literal(value, kind) for value in values.ravel().tolist())
            self._data.append(f"static const {kind} {name}[{values.size}] = {entries};")
            self.table_bytes += values.size * bytes_of(kind)
        return self._tables[key]

    def new_name(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"

    def helper(self, template: str, name: str, **values: object) -> str:
        """Define a function from a file in helpers/, and return its name."""
        if name not in self._code:
            source = _TEMPLATES.get_template(f"{template}.c.jinja")
            self.define(name, source.render(name=name, unit=self, **values))
        return name

    def define(self, name: str, text: str) -> None:
        self._code[name] = text.strip()

    def text(self) -> str:
        return "\n\n".join([*self._data, *self._code.values()])
