"""A reading's faults, as the record keeps them: codes with their values."""

import json
from collections.abc import Sequence

from pulsecrete.core.api import Note, Voice, note_of


class WordedFault(Note, frozen=True):
    """A fault of a version 1 record, which kept only a command's words for it."""

    code = "worded_fault"

    words: str

    def finding(self, voice: Voice) -> str:
        return "the reading could not be used as it came" if voice.labels else self.words


def encode_faults(faults: Sequence[Note]) -> str:
    # The standard library's JSON keeps an infinite value, which a time of zero gives.
    return json.dumps([{"code": fault.code} | fault.values for fault in faults]) if faults else ""


def decode_faults(text: str) -> list[Note]:
    return [note_of(fault.pop("code"), fault) for fault in json.loads(text or "[]")]
