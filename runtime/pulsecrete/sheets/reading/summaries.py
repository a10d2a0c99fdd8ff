"""Find the rows that sum up other rows, such as an average under a table of cores."""

import re
from collections.abc import Sequence

from pulsecrete.core.columns import CORE_ID, LOCATION
from pulsecrete.core.readings import Readings
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.notes import SUMMARY_ROW
from pulsecrete.sheets.reading.numbers import is_empty
from pulsecrete.sheets.reading.recognition import matches
from pulsecrete.sheets.reading.vocabulary import phrases

_NAMES = (LOCATION, CORE_ID)
_LEADS, _WORDS, _ALONE, _ENDS = (
    "|".join(map(re.escape, phrases(name)))
    for name in ("before_summary", "summary", "summary_alone", "after_summary")
)
_SUMMARY = rf"(?s)\W*(?:{_LEADS}|) ?(?:(?:{_WORDS})\b.*|(?:{_ALONE})(\W+({_ENDS}|\d+\)))*\W*)"
_SUMMARY_LETTERS = "atisvy"  # each summary word has one, and a letter is quick to find
# Their first letters, which are several times quicker to look for than each word.
_MAY_BE_SUMMARY = (
    r"\n\W?(?:av|de[sv]|dur|éc|ges|gran|high|low|m(?:[eé][ad]|[ií]n|it|[aá]x|as|oy)|over"
    r"|prom|tot|val|s(?:[.t]|ite|om|u[bm]))"
)


def refuse_summaries(
    readings: Readings, layout: Layout, texts: dict[int, Sequence[str]], index: Sequence[str] = ()
) -> None:
    """Refuse each summary row. `texts` has the cells of the columns that hold any, by position.

    The word counts in any column, and in a DataFrame's `index`. But "Max" may be an operator and
    "average" a grade, so away from the first column and the names it counts only in a row that has
    no name of its own.
    """
    bound = {binding.position: binding.column for binding in layout.read_as}
    keys = {b.position: b.key for b in layout.read_as if not b.column.is_text}
    naming = [p for p in texts if bound.get(p) in _NAMES or matches(layout.headers[p], _NAMES)]
    summaries = _summary_words(index)
    for position, cells in texts.items():
        if position in keys:
            summaries |= _summary_words(cells) if readings.unreadable.get(keys[position]) else {}
        elif position == 0 or position in naming:
            summaries |= _summary_words(cells)
        else:
            summaries |= _without_descriptions(_summary_words(cells), [texts[p] for p in naming])
    for row, word in summaries.items():
        readings.refuse_whole_row(row, SUMMARY_ROW(word))


def _summary_words(cells: Sequence[str]) -> dict[int, str]:
    text = "\n" + "\n".join(cells).lower()
    has_letter = any(letter in text for letter in _SUMMARY_LETTERS)
    if not has_letter or not re.search(_MAY_BE_SUMMARY, text):
        return {}
    is_summary = re.compile(_SUMMARY).fullmatch
    words = {cell for cell in set(cells) if is_summary(cell.lower())}
    return {row: cell.strip() for row, cell in enumerate(cells) if cell in words}


def _without_descriptions(words: dict[int, str], names: list[Sequence[str]]) -> dict[int, str]:
    if names:
        return {row: word for row, word in words.items() if all(is_empty(n[row]) for n in names)}
    # With no names to go by, a word that recurs describes its rows.
    recurs = len(set(words.values())) < len(words)
    return {} if recurs else words
