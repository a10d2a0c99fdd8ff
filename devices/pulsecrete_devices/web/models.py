"""The models that the Mix and Score pages offer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from flask import abort, current_app

from pulsecrete import Model, load
from pulsecrete.core.api import SHIPPED, TASKS, Task

_TITLES = {
    "upv": "From pulse velocity or rebound",
    "rac": "From the mix",
    "upv-convgru": "From pulse velocity, by a published network",
    "rac-stack": "From the mix, by a published ensemble",
}


class OfferedModels:
    """A user's files are read at the start, so that overwriting one changes no answer."""

    def __init__(self, paths: Sequence[str]) -> None:
        own = [path for path in dict.fromkeys(paths) if path not in SHIPPED]
        uses = Counter([*SHIPPED, *(Path(path).name for path in own)])
        self._own: dict[str, Model] = {}
        for path in own:
            name = Path(path).name
            self._own[name if uses[name] == 1 else path] = load(path)
        self._shipped = lru_cache(maxsize=2)(load)

    def __iter__(self) -> Iterator[str]:
        return iter([*SHIPPED, *self._own])

    def title(self, name: str) -> str:
        return _TITLES.get(name) or f"Your own: {name}"

    def task(self, name: str) -> Task:
        """Without opening a shipped model, whose name starts with its task's."""
        return TASKS[name.partition("-")[0]] if name in SHIPPED else self._own[name].task

    def of_mixes(self) -> list[str]:
        """The names of those that can design a mix."""
        return [name for name in self if self.task(name).has_mix_amounts]

    def get(self, name: str) -> Model | None:
        return self._shipped(name) if name in SHIPPED else self._own.get(name)


def chosen_model(name: str) -> Model:
    return current_app.config["MODELS"].get(name) or abort(404, "There is no such model.")
