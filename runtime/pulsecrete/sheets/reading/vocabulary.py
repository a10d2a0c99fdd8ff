"""The names that headers may have, from vocabulary.toml."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pulsecrete.core.units import plain

ENTRIES: dict[str, dict[str, Any]] = tomllib.loads(
    Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8")
)
ABBREVIATIONS: dict[str, str] = ENTRIES.pop("abbreviations")
_WORDS = ENTRIES.pop("words")

_LANGUAGES = ("en", "de", "es", "fr", "it", "pt")
_ALWAYS = (*_LANGUAGES, "own", "prefer", "vague", "parts", "flags", "corrected")

Found = Mapping[str, str]  # the entries that have a name, each with the list that has it


def folded(text: str) -> str:
    """In lower case, and without accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", plain(text)))


def _keys(names: str) -> list[str]:
    return re.sub(r"[^\w,]+|_", "", folded(names)).split(",")


@cache
def listed(entry: str, name: str) -> frozenset[str]:
    """One of an entry's lists, or for "words" one of the general ones."""
    names = (_WORDS if entry == "words" else ENTRIES.get(entry, {})).get(name)
    return frozenset(_keys(names) if names else ())


def phrases(name: str) -> list[str]:
    """One of the general lists, as it is spelt."""
    return [" ".join(phrase.split()) for phrase in _WORDS[name].split(",")]


@cache
def index(condition: str = "") -> dict[str, dict[str, str]]:
    """By name. Without a condition, the names that always hold."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for name, entry in ENTRIES.items():
        for source in filter(None, (entry.get("includes"), name)):
            if not condition:
                found[source.replace("_", "")][name] = "en"
            endings = ("", *_per_tonne(source))
            for kind in (condition,) if condition else _ALWAYS:
                for key in listed(source, kind) if kind in ENTRIES[source] else ():
                    for ending in endings:
                        found[key + ending][name] = kind
    return dict(found)


def _per_tonne(entry: str) -> list[str]:
    if "measures" not in ENTRIES[entry]:
        return []
    return [m + t for m in ("", *listed(entry, "measures")) for t in listed("words", "tonne")]


def setting(entry: str, name: str) -> Any:
    return ENTRIES.get(entry, {}).get(name)
