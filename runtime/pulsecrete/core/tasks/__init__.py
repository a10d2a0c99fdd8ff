"""The tasks. Each names a model's inputs, their limits, its rules and its terms, for all stages."""

from collections import UserDict
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from pulsecrete.core.tasks.task import Task as Task


class _Tasks(UserDict[str, Any]):
    """Each task loads on first use, from the module of its name: `UPV` from upv.py."""

    def __getitem__(self, name: str) -> Task:
        if self.data[name] is None:
            self.data[name] = getattr(import_module(f"{__name__}.{name}"), name.upper())
        task: Task = self.data[name]
        return task


TASKS: Mapping[str, Task] = _Tasks(dict.fromkeys(["upv", "rac", "lwac"]))


def task_named(name: str, inputs: Mapping[str, dict[str, int]]) -> Task:
    """The task of a stored model or run. `inputs` holds each input's categories, by its name."""
    if name == "lwac":
        from pulsecrete.core.tasks.lwac import lwac_taking

        return lwac_taking(frozenset(inputs))
    if name in TASKS:
        return TASKS[name]
    from pulsecrete.core.tasks.custom import custom_task, own_column

    return custom_task([own_column(*entry) for entry in inputs.items()])
