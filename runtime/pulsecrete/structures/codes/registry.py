"""The codes of practice, by the names that users choose them by."""

from pulsecrete.core.errors import InputError
from pulsecrete.structures.codes.en13791.rules import En13791
from pulsecrete.structures.codes.practice import CodeOfPractice

DEFAULT_CODE = "en13791"
CODES: dict[str, CodeOfPractice] = {DEFAULT_CODE: En13791()}


def code_named(name: str) -> CodeOfPractice:
    if name not in CODES:
        raise InputError(f"The code of practice is one of {', '.join(CODES)}, not {name!r}.")
    return CODES[name]
