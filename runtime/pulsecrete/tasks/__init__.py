"""The tasks. Each names a model's inputs, their limits, its rules and its terms, for all stages."""

from collections.abc import Mapping

from pulsecrete.tasks.custom import CUSTOM, custom_task, own_column
from pulsecrete.tasks.lwac import LWAC
from pulsecrete.tasks.pulse import VELOCITY
from pulsecrete.tasks.rac import BINDERS, RAC
from pulsecrete.tasks.task import Task
from pulsecrete.tasks.upv import UPV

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
    "VELOCITY",
    "Task",
    "custom_task",
    "task_named",
]
