"""The tasks. Each names a model's inputs, their limits, its rules and its terms, for all stages."""

from collections.abc import Mapping

from pulsecrete.core.tasks.custom import CUSTOM, custom_task, own_column
from pulsecrete.core.tasks.lwac import LWAC
from pulsecrete.core.tasks.rac import BINDERS, RAC
from pulsecrete.core.tasks.task import Task
from pulsecrete.core.tasks.upv import UPV

TASKS = {task.name: task for task in (UPV, RAC, LWAC)}


def task_named(name: str, inputs: Mapping[str, dict[str, int]]) -> Task:
    """The task of a stored model or run. `inputs` holds each input's categories, by its name."""
    return TASKS.get(name) or custom_task([own_column(*entry) for entry in inputs.items()])


__all__ = [
    "BINDERS",
    "CUSTOM",
    "LWAC",
    "RAC",
    "TASKS",
    "UPV",
    "Task",
    "custom_task",
    "task_named",
]
