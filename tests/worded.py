"""Find the notes that a message, a cell or a page holds, so that a test can assert their codes.

conftest.py keeps each note that a voice puts into words. A note counts only where those words
stand in the text, so a test still proves that the note reached that stream, row or page.
"""

import html
import re
from contextlib import contextmanager

import pytest

from pulsecrete.core.notes import KINDS, Note

BY_FINDING = {}


def keep(worded, voice):
    """Remember a note by its words, and with it the notes that are among its values."""
    BY_FINDING[_plain(worded.finding(voice))] = worded
    for value in worded.values.values():
        for part in value if isinstance(value, tuple | list) else [value]:
            if isinstance(part, Note):
                keep(part, voice)


def notes_in(text):
    """The notes whose words stand whole in a text, and not as the start of a longer list."""
    text = _plain(text)
    return [
        worded
        for finding, worded in list(BY_FINDING.items())
        if finding in text and re.search(rf"(?<!\w){re.escape(finding)}(?!\w|, |\.\d)", text)
    ]


def codes_in(text):
    return {worded.code for worded in notes_in(text)}


class NoteWith:
    """Equal to any note that has this code and, among its values, these."""

    __hash__ = None

    def __init__(self, code, /, **values):
        self.code, self.values = code, values

    def __eq__(self, other):
        assert self.code in KINDS, f"no note has the code {self.code}"
        return (
            isinstance(other, Note)
            and other.code == self.code
            and all(other.values[name] == value for name, value in self.values.items())
        )

    def __repr__(self):
        return f"NoteWith({self.code!r}, **{self.values})"


def says(text, expected):
    """For a table of cases in which some messages have a code, and some only words."""
    return expected in (text if isinstance(expected, str) else notes_in(text))


@contextmanager
def raises_note(kind, code, /, **values):
    """As `pytest.raises`, for an error whose message holds this note."""
    with pytest.raises(kind) as caught:
        yield caught
    assert NoteWith(code, **values) in notes_in(str(caught.value))


def _plain(text):
    """The same words in a sentence, a page and a CSV cell."""
    return " ".join(html.unescape(text).replace('"', "").lower().split()).removesuffix(".")
