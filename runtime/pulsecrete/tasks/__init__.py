"""The tasks. Each names a model's inputs, their limits, its rules and its terms, for all stages."""

from pulsecrete.tasks.custom import CUSTOM, custom_task
from pulsecrete.tasks.lwac import LWAC
from pulsecrete.tasks.pulse import VELOCITY
from pulsecrete.tasks.rac import BINDERS, RAC
from pulsecrete.tasks.task import Task
from pulsecrete.tasks.upv import UPV

TASKS = {task.name: task for task in (UPV, RAC, LWAC)}


def task_named(name: str, input_names: list[str]) -> Task:
    """The task of a stored model or run, which has these inputs."""
    return TASKS.get(name) or custom_task(input_names)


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
