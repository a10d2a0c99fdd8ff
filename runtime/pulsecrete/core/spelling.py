"""When one name looks like a slip for another."""

from difflib import SequenceMatcher

from pulsecrete.core.places import region_key

_SHORTEST_WORD = 4  # shorter ones, such as the A of "Wall A", tell regions apart by one letter
_MISSPELT = 0.8


def is_slip_for(name: str, wanted: str) -> bool:
    words, wanted_words = name.split(), wanted.split()
    if len(words) != len(wanted_words):
        return "".join(words) == "".join(wanted_words)
    return all(
        word == other or _are_alike(word, other)
        for word, other in zip(words, wanted_words, strict=True)
    )


def _are_alike(word: str, other: str) -> bool:
    are_words = (word + other).isalpha() and max(len(word), len(other)) >= _SHORTEST_WORD
    is_transposed = sorted(word) == sorted(other)
    return are_words and (is_transposed or SequenceMatcher(a=word, b=other).ratio() >= _MISSPELT)


def may_be_of_region(stated: str, region: str) -> bool:
    """Whether a place that states one region may be of another, as it names none or is a slip."""
    key = region_key(stated)
    return not key or is_slip_for(key, region_key(region))
