"""The names that headers may have, from vocabulary.toml."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from pulsecrete.core.units import plain

ENTRIES: dict[str, dict[str, Any]] = tomllib.loads(
    Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8")
)
ABBREVIATIONS: dict[str, str] = ENTRIES.pop("abbreviations")

_LANGUAGES = ("en", "de", "es", "fr", "it", "pt")
_ALWAYS = (*_LANGUAGES, "own", "prefer", "vague", "parts", "flags", "corrected")


def folded(text: str) -> str:
    """In lower case, and without accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", plain(text)))


def setting(entry: str, name: str) -> Any:
    return ENTRIES.get(entry, {}).get(name)


@cache
def listed(name: str, entry: str = "words") -> frozenset[str]:
    """One of the general lists or of an entry's, as it is compared."""
    names = re.sub(r"[^\w,]+|_", "", folded(setting(entry, name) or ""))
    return frozenset(names.split(",") if names else ())


def phrases(name: str) -> list[str]:
    """One of the general lists, as it is spelt."""
    return [" ".join(phrase.split()) for phrase in setting("words", name).split(",")]


@cache
def index(condition: str = "") -> dict[str, dict[str, str]]:
    """By name. Without a condition, the names that always hold."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for name in (name for name in ENTRIES if name != "words"):
        for source in filter(None, (setting(name, "includes"), name)):
            if not condition:
                found[source.replace("_", "")][name] = "en"
            measures = listed("measures", source)
            rates = [m + t for m in ("", *measures) for t in listed("tonne")] if measures else []
            for kind in filter(ENTRIES[source].get, (condition,) if condition else _ALWAYS):
                for key, ending in product(listed(kind, source), ("", *rates)):
                    found[key + ending][name] = kind
    return dict(found)
