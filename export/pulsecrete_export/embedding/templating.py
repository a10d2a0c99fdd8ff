"""An embedded model's templates, and users' words as C's names, strings and comments."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from anyascii import anyascii
from jinja2 import PackageLoader

from pulsecrete_export.c import unit

_SIGNS = str.maketrans(
    {"+": " plus ", "-": " minus ", "<": " lt ", ">": " gt ", "=": " eq ", "≤": " le ", "≥": " ge "}
)
_MEANINGFUL_IN_C = '"\\*?'  # they could end a string or a comment, or make a trigraph


def identifiers(names: Iterable[str]) -> list[str]:
    """Each name in Latin capitals, digits and underscores, and unlike the others."""
    found: list[str] = []
    for name in names:
        identifier = re.sub(r"[^A-Za-z0-9]+", "_", anyascii(name)).strip("_").upper() or "UNNAMED"
        while identifier in found:
            identifier += f"_{len(found)}"
        found.append(identifier)
    return found


def disambiguated(labels: Collection[str]) -> list[str]:
    """The labels, with signs in words where an identifier would lose all that tells two apart."""
    bare = [identifiers([label])[0] for label in labels]
    return [
        label.translate(_SIGNS) if bare.count(identifier) > 1 else label
        for label, identifier in zip(labels, bare, strict=True)
    ]


def _in_string(text: Any) -> str:
    """In ASCII, so that its bytes are UTF-8 whatever the compiler takes the file to be."""
    return "".join(x if x.isascii() and _is_harmless(x) else _octal(x) for x in str(text))


def _in_comment(text: Any) -> str:
    return "".join(x if _is_harmless(x) else _octal(x) for x in str(text))


def _is_harmless(character: str) -> bool:
    return character.isprintable() and character not in _MEANINGFUL_IN_C


def _octal(character: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in character.encode(errors="replace"))


TEMPLATES = unit.TEMPLATES.overlay(
    loader=PackageLoader("pulsecrete_export.embedding"), keep_trailing_newline=True
)
TEMPLATES.filters |= {"in_string": _in_string, "in_comment": _in_comment}
