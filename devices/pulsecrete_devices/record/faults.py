"""A reading's faults, as the record keeps them: codes with their values."""

import json
from collections.abc import Iterator, Sequence

import msgspec

from pulsecrete.core.notes import Note, Voice


class WordedFault(Note, frozen=True):
    """A fault of a version 1 record, which kept only a command's words for it."""

    words: str

    def finding(self, voice: Voice) -> str:
        return "the reading could not be used as it came" if voice.labels else self.words


def encode_faults(faults: Sequence[Note]) -> str:
    # The standard library's JSON keeps an infinite value, which a time of zero gives.
    return json.dumps(msgspec.to_builtins(list(faults))) if faults else ""


def decode_faults(text: str) -> list[Note]:
    if not text:
        return []
    kinds = {kind.__name__: kind for kind in kinds_of_note()}
    return [msgspec.convert(fault, kinds[fault["code"]]) for fault in json.loads(text)]


def kinds_of_note(note: type[Note] = Note) -> Iterator[type[Note]]:
    for kind in note.__subclasses__():
        yield kind
        yield from kinds_of_note(kind)
