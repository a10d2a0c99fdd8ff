"""The columns that, left unread, could give a wrong strength."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note
from pulsecrete.core.units import bracketed, is_unit, spellings, squash
from pulsecrete.sheets.reading.notes import PERCENTAGE, UNKNOWN_INGREDIENT, ForeignUnit, NearMiss
from pulsecrete.sheets.reading.numbers import is_empty, is_number
from pulsecrete.sheets.reading.recognition import (
    FILLER,
    has_excluding_word,
    names_of,
    recognise,
    suggested_header,
    words_of,
)

_NEAR_MISS = 0.8
_OTHER_INGREDIENT = (
    r"metakaolin|limestone|filler|pozzolan|husk|\brha\b|fib(re|er)|zeolite|rubber|admixture"
    r"|plastici[sz]er|powder|calcined|nano|accelerator|retarder|entrain|reducer|gypsum"
    r"|supplementary|other binder"
    r"|\b(mk|ash|silica|fume|lime|glass|scms?|aea|wra|vma|pofa|scba)\b"
)
# These also name a kind of aggregate or a source, so their cells must be amounts too.
_MAY_BE_MATERIAL = (
    r"agg|dust|waste|sludge|stone|brick|clay|ceramic|marble|basalt|slurry|polymer|latex|plastic"
    r"|addit|agent|recycled|crushed|coarse|\bfines?\b|\bcem\b|\w{3}ite\b"
)
_DESCRIBES = (
    r"density|gravity|absorption|moisture|fineness|modulus|strength|size|crushing|abrasion|temp"
    r"|\b(brand|name|source|mpa|cost|price)\b|(?<!\d )\bmm\b"  # but "Gravel 20 mm" is an amount
    r"|\b(type|class|grade)\b(?! ([a-z]|i{2,3}|iv|\d+)\b)"  # and so is "Class F fly ash"
)
_NOT_AN_AMOUNT = (
    r"total|\bsum\b|unit weight|binder|cementitious|co2|gwp|embodied|footprint|emission"
    r"|(additional|added|extra|mixing|batch|absorbed) water"
)
_IS_A_SHARE = r"percent|ratio|replace|substitut|share|fraction|proportion"
_NAMES_ANOTHER_THING = (
    r"slump|flow|cur(e|ing)|\d ?d\b|\bf ?(c|ck|cm|cu|t|ct|r|sp)?\d*\b|\bage|days?\b|date|time|year"
    r"|\b(id|no|nr|n|ref|mix|row|index|batch|lot|set|run|test|sample|specimen|series|group|study"
    r"|lab|site|code|ticket|truck|load|number|air|rh|ph|sg|fm|vebe|upv|vp|rn|cs|ucs|sts|e|ec|moe"
    r"|sd|cov|x|y|z|page|line|item|note|unnamed|mass|weight|result|target|measured|key|fold"
    r"|r|rar|wa|dmax|msa|idx|qty|m3|uid|sn|sl)\b"
)
_LONGEST_ABBREVIATION = 6
_LARGEST_AMOUNT = 2000


def doubt_header(header: str, columns: tuple[Column, ...], given: Collection[str]) -> Note | None:
    """What is doubtful in an unmatched header. `given` names the columns that others give."""
    text = " ".join(words_of(header))
    is_mix = _is_mix(columns)
    if is_mix and re.search(_DESCRIBES, text) and not _is_in_kg_m3(header):
        return None
    for column in columns:
        if column.changes_strength and column.name not in given and _resembles(text, column):
            return _near_miss(header, column)
    if not is_mix or re.search(_DESCRIBES, text):
        return None
    if _is_share(header) and _resembles_an_amount(text, columns):
        return None  # "SP/binder" may stand beside "SP (kg/m3)"
    is_amount = _is_in_kg_m3(header) and not re.search(_NOT_AN_AMOUNT, text)
    if is_amount or re.search(_OTHER_INGREDIENT, text):
        return UNKNOWN_INGREDIENT(header)
    return None


def may_name_an_amount(header: str, columns: tuple[Column, ...], is_among_amounts: bool) -> bool:
    """Whether a header that is harmless above text would be an ingredient's above numbers."""
    text = " ".join(words_of(header))
    if not text or not _is_mix(columns) or re.search(f"{_DESCRIBES}|{_NOT_AN_AMOUNT}", text):
        return False
    if _resembles_an_amount(text, columns):  # a second sand, say
        return not _is_share(header)
    if "/" in re.sub(r"[(\[].*", "", header) or "ratio" in text:
        return False
    if re.search(_MAY_BE_MATERIAL, text):
        return not _is_share(header)
    if re.search(_NAMES_ANOTHER_THING, text) or any(map(is_unit, bracketed(header))):
        return False
    name = re.sub(r"[(\[%].*", "", header).strip()
    is_no_word = name.isupper() or not re.search("(?i).[aeiouy]", name)
    is_abbreviation = 1 < len(name) <= _LONGEST_ABBREVIATION and is_no_word
    return is_abbreviation or (is_among_amounts and not _is_share(header))


def holds_amounts(cells: Sequence[str]) -> bool:
    """Whether the cells are numbers that could be kilograms, and do not just count the rows."""
    filled = [cell.strip().removesuffix("%") for cell in cells if not is_empty(cell)]
    numbers = [cell for cell in filled if is_number(cell)]
    if 2 * len(numbers) <= len(filled):
        return False
    wholes = [int(re.sub(r"\D", "", re.split(r"[.,e]", cell)[0])[:9] or 0) for cell in numbers]
    counts_rows = len(wholes) > 2 and all(b == a + 1 for a, b in pairwise(wholes))
    is_all_zero = not re.search("[1-9]", "".join(numbers))
    return not counts_rows and not is_all_zero and max(wholes) <= _LARGEST_AMOUNT


def may_hold_numbers(cells: Sequence[str]) -> bool:
    """An "Aggregate" column of words alone gives no size."""
    filled = [cell for cell in cells if not is_empty(cell)]
    return not filled or bool(re.search(r"\d", "".join(filled)))


def has_foreign_unit(header: str, column: Column) -> bool:
    """Whether a header that gives none of the column's units gives some other."""
    if "%" in header:
        return True
    if column.unit == "MPa":  # a strength's brackets often say where or how it was tested
        others = r"\b(kn|n|kgf?|lbf?|lbs|kips?|t|tonnes?|tons?|g?pa|bar)\b"
        asides = bracketed(header)
        is_other = re.search(others, " ".join([*map(squash, asides), *words_of(header)[1:][-1:]]))
        return bool(is_other) or any("/" in aside or is_unit(aside) for aside in asides)
    return any(map(_may_be_unit, bracketed(header)))


def _may_be_unit(aside: str) -> bool:
    words = set(words_of(aside)) - FILLER - {"cube", "cylinder", "core"}
    return "/" in aside or (bool(words) and not re.search(r"\b\d", aside))


def _near_miss(header: str, column: Column) -> Note:
    if column.unit and ("%" in header or (column.unit == "kg/m3" and _is_share(header))):
        return PERCENTAGE(header, column.name, column.unit)
    name, asides = re.sub(r"[(\[].*", "", header), bracketed(header)
    is_per_volume = any(re.match(r"(?i)(m?l|lit|gal|oz|fl|m3|kg\b|lbs?\b)", a) for a in asides)
    if is_per_volume and not _is_in_kg_m3(header) and recognise(name, (column,)):
        return ForeignUnit(header, column.unit, suggested_header(column), column.name)
    return NearMiss(header, column.name, column.unit, suggested_header(column))


def _is_mix(columns: tuple[Column, ...]) -> bool:
    return any(column.empty == "none" for column in columns)


def _is_in_kg_m3(header: str) -> bool:
    return any(unit in squash(header) for unit in spellings("kg/m3") if unit)


def _is_share(header: str) -> bool:
    name = re.sub(r"(?i)[(\[].*|(kg|lbs?|l)/.*", "", header)
    is_quotient = re.search(r"[^\W\d] ?[/:] ?[^\W\d]", name)
    return bool(is_quotient or re.search(_IS_A_SHARE, " ".join(words_of(header))))


def _resembles_an_amount(text: str, columns: tuple[Column, ...]) -> bool:
    amounts = (c for c in columns if c.unit == "kg/m3" and c.changes_strength)
    return any(_resembles(re.sub(r"(?<=\D)\d+\b", "", text), column) for column in amounts)


def _resembles(text: str, column: Column) -> bool:
    if has_excluding_word(text.split(), column):
        return False
    if not column.unit and not column.description:  # a user's own column has just its name
        return _is_misspelt(text, column)
    names = [name for name in names_of(column).values() if len(name) > 1]
    return any(f" {name} " in f" {text} " for name in names) or _is_misspelt(text, column)


def _is_misspelt(text: str, column: Column) -> bool:
    from difflib import get_close_matches

    key = squash(text)
    stems = {key.removesuffix(unit) for unit in column.units}
    names = [name for name in names_of(column) if len(name) > 2]
    return any(
        # A short name is one letter from many a word, as "age" is from "page".
        get_close_matches(stem, [n for n in names if len(n) > 4 or n[0] == stem[:1]], 1, _NEAR_MISS)
        or sorted(stem) in map(sorted, names)
        for stem in stems
    )
