"""Which columns of a user's own table are inputs, and which name its mixes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pulsecrete.core.api import Column, cols, label, names_an_age
from pulsecrete.sheets.api import category_key, is_empty, is_number, matches, words_of

# A few typing errors do not make a column text; their rows are left out.
_NUMERIC_SHARE = 0.9
MOST_CATEGORIES = 20
_FEWEST_ROWS = 3  # of a category, on average
_FEWEST_NAMED_MIXES = 10  # fewer names are likely grades, not batches
_NUMBERING = r"no|nr|n|num|number|id|code|ref|mark|name"
_THINGS = (
    r"serial|ticket|docket|delivery|sample|specimen|mix|mixture|batch|test|s|sl|sr|row|index|idx"
    r"|order|lot|truck|record|cube|core|set|job|report|item|run|case|unnamed|0|design"
)
_IDENTIFIER = rf"(({_NUMBERING}|{_THINGS}) ?)+|.* id"
_NAMES_A_MIX = rf"(mix|mixture|batch|ticket|docket|set)( ?(design|{_NUMBERING}))*"
_AFTER_THE_TEST = r"\b(status|result|verdict|pass|fail\w*|complian\w+|remarks?|notes?|comments?)\b"
_DATE = r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}|\d{1,2}:\d\d"
_NUMBER_WITH_UNIT = r"[-+]?[\d.,]+ [^\d\s]\S*"
_NAMED_THINGS = (label("batch"), cols.SPECIMEN, cols.CORE_ID, cols.LOCATION)
_SAYS_NONE = ("none", "nil")


def as_input(header: str, cells: Sequence[str], is_kept: bool) -> Column | str:
    """The input that the column gives, or why it gives none. One that `is_kept` is not doubted."""
    name, words = header.strip(), " ".join(words_of(header))
    filled = [cell.strip() for cell in cells if not is_empty(cell)]
    if not filled:
        return "empty"
    numeric_share = sum(is_number(cell.removesuffix("%")) for cell in filled) / len(filled)
    if numeric_share > _NUMERIC_SHARE:
        is_serial = _identifies(name, words) or (_counts_rows(filled) and not names_an_age(name))
        return "a serial number" if is_serial and not is_kept else Column(name)
    if numeric_share > 0.5:
        return "too many cells are not numbers"
    if re.match(_DATE, filled[0]):
        return "dates or times"
    if re.search(_AFTER_THE_TEST, words) and not is_kept:
        return "a remark or a result"
    # As a category, "none" is no gap.
    labels = _labels([*filled, *(cell for cell in cells if cell.strip().lower() in _SAYS_NONE)])
    if len(labels) > MOST_CATEGORIES or len(labels) * _FEWEST_ROWS > len(cells):
        if all(re.fullmatch(_NUMBER_WITH_UNIT, label) for label in labels):
            return "numbers with a unit after them: put it in the header"
        return "too many different texts"
    if len(labels) < 2:
        return "the same in every row"
    if _holds_names(name, words) and not is_kept:
        return "a name"
    return Column(name, categories=tuple((label,) for label in labels))


def mix_names(headers: Sequence[str], columns: Sequence[Sequence[str]]) -> list[str] | None:
    """Each row's mix or batch, by the column that joins most rows. "" is none."""
    naming = [
        ["" if is_empty(cell) else cell.strip().casefold() for cell in cells]
        for header, cells in zip(headers, columns, strict=True)
        if re.fullmatch(_NAMES_A_MIX, " ".join(words_of(header)))
    ]
    telling = [names for names in naming if len(set(names)) >= _FEWEST_NAMED_MIXES]
    return min(telling, key=lambda names: len(set(names)), default=None)


def _identifies(name: str, words: str) -> bool:
    # Alone, these are as likely a quantity's symbol.
    return name == "#" or (words not in ("n", "s") and bool(re.fullmatch(_IDENTIFIER, words)))


def _holds_names(name: str, words: str) -> bool:
    """Whether a column's texts tell which thing a row is. The next thing has a new name."""
    is_numbering = bool(re.search(r"\b(id|no|nr|number)$", words))
    return is_numbering or _identifies(name, words) or bool(matches(name, _NAMED_THINGS))


def _counts_rows(cells: Sequence[str]) -> bool:
    if not all(cell.isdecimal() for cell in cells):
        return False
    steps = [later - earlier for earlier, later in pairwise(map(int, cells))]
    return bool(steps) and min(steps) > 0 and 2 * steps.count(1) > len(steps)


def _labels(cells: Sequence[str]) -> list[str]:
    """Each category's commonest spelling, in an order that does not depend on the rows'."""
    spellings: dict[str, str] = {}
    for cell, _ in Counter(cells).most_common():
        spellings.setdefault(category_key(cell), cell.strip())
    return [spellings[key] for key in sorted(spellings)]
