"""The kinds of sheet that the commands read."""

from pulsecrete.core.columns import Column
from pulsecrete.core.tasks import TASKS, Task
from pulsecrete.plants.api import MATERIALS_TABLE, batch_form
from pulsecrete.sheets.forms import Form
from pulsecrete.structures.api import core_form, survey_form

KINDS = ("survey", "cores", "mixes", "batches", "materials")


def forms_of(task: Task) -> dict[str, Form]:
    """What each kind of sheet that a model of the task takes may hold."""
    if not task.has_mix_amounts:
        return {"survey": survey_form(task), "cores": core_form(task, has_survey=True)}
    return {
        "mixes": Form(task, ()),
        "batches": batch_form(task),
        "materials": Form(MATERIALS_TABLE, ()),
    }


def columns_of(*forms: Form) -> tuple[Column, ...]:
    return tuple(dict.fromkeys(column for form in forms for column in form.columns))


def every_column() -> tuple[Column, ...]:
    return columns_of(*(form for task in TASKS.values() for form in forms_of(task).values()))
