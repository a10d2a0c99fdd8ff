"""The codes of practice, by the names that users choose them by."""

from functools import lru_cache

from msgspec.structs import replace

from pulsecrete.core.errors import InputError
from pulsecrete.core.specimens import Conversion, rule_named
from pulsecrete.core.tasks import Task
from pulsecrete.structures.codes.aci.rules import Aci
from pulsecrete.structures.codes.en13791.rules import En13791
from pulsecrete.structures.codes.practice import CodeOfPractice

DEFAULT_CODE = "en13791"
CODES: dict[str, CodeOfPractice] = {DEFAULT_CODE: En13791(), "aci": Aci()}


def code_named(name: str) -> CodeOfPractice:
    if name not in CODES:
        raise InputError(f"The code of practice is one of {', '.join(CODES)}, not {name!r}.")
    return CODES[name]


def conversion_for(code: str, rule: str | None) -> Conversion:
    """The code's own, unless the user names another rule."""
    own = code_named(code).conversion
    return rule_named(rule) if rule and rule != own.name else own


@lru_cache(maxsize=16)  # forms are cached by their task's identity
def task_for(task: Task, code: str) -> Task:
    """The task by which sheets are read under a code of practice."""
    rule = code_named(code).impact_rule
    return task if rule is task.impact_rule else replace(task, impact_rule=rule)
