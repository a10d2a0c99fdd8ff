"""The columns of a survey's sheets, beyond a model's inputs."""

from functools import lru_cache

from msgspec.structs import replace

from pulsecrete.core.columns import REMARKS, SPECIMEN, YES_OR_NO, Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.places import EXCLUSION, PLACE_COLUMNS, WITHDRAWAL
from pulsecrete.core.specimens import CORE_FACTOR, CORE_LOAD, CORE_MOISTURE
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import REBOUND_TEST
from pulsecrete.core.tasks.pulse import STEEL
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.core.tasks.task import needing_main_test
from pulsecrete.core.tasks.upv import UPV
from pulsecrete.sheets.forms import Form, unclaimed
from pulsecrete.sheets.reading.dates import DATE
from pulsecrete.sheets.results import RESULT_COLUMNS
from pulsecrete.structures.survey.notes import NO_INDIRECT_TEST

CORE_DATE = replace(DATE, entry="core_date")
# In a table of places, such as the station exports, these two summarise a place's shots.
DEFECT = Column("possible_defect", description="possible defect", categories=YES_OR_NO)
REFUSED_SHOTS = Column("refused_shots")
# Marks a shot whose rebound number was impossible or unreadable, or whose impacts were discarded.
REFUSED_REBOUND = Column("refused_rebound")
X = Column("x_m", "m", "x")
Y = Column("y_m", "m", "y")

SHOT_COLUMNS = (
    *PLACE_COLUMNS,
    SPECIMEN,
    X,
    Y,
    EXCLUSION,
    WITHDRAWAL,
    DEFECT,
    REFUSED_SHOTS,
    REMARKS,
    REFUSED_REBOUND,
)


@lru_cache(maxsize=16)
def shot_task(task: Task, needs_reading: bool = True) -> Task:
    """What one shot may hold: all that a upv reading may, and the model's other inputs.

    Those are optional here, as another of the place's shots may give them.
    """
    if not task.indirect_tests:
        raise InputError(NO_INDIRECT_TEST())
    takes_rebound_alone = REBOUND.name in task.required_any
    shot = needing_main_test(UPV) if needs_reading and not takes_rebound_alone else UPV
    others = [replace(c, empty="unknown") for c in task.inputs if not UPV.has_input(c.name)]
    helpers = [c for c in UPV.helpers if not task.has_input(c.name)]
    return replace(
        UPV,
        inputs=(*shot.inputs, *others),
        required_any=shot.required_any if needs_reading else (),
        helpers=tuple(helpers),
        scope=task.scope,
        impact_rule=task.impact_rule,
    )


def survey_form(task: Task) -> Form:
    """A model of mixes has no shots, and its rows are read as they stand."""
    reading = shot_task(task) if task.indirect_tests else task
    incidental = (REBOUND,) if reading.takes(REBOUND_TEST) else ()
    columns = (*SHOT_COLUMNS, DATE) if task.indirect_tests else SHOT_COLUMNS
    return Form(
        reading, unclaimed(task, columns), (*unclaimed(task, (X, Y)), *incidental), is_strict=True
    )


@lru_cache(maxsize=16)
def core_form(task: Task, has_survey: bool) -> Form:
    """Beside a survey, a laboratory's sheet needs no readings."""
    reading = shot_task(task, not has_survey) if task.indirect_tests else task
    columns: tuple[Column, ...] = RESULT_COLUMNS
    if task.indirect_tests:
        columns += (CORE_DATE, CORE_MOISTURE, CORE_FACTOR, CORE_LOAD)
    # On this sheet, "Rebar" is a bar in the core.
    helpers = (replace(c, entry="") if c == STEEL else c for c in reading.helpers)
    return Form(replace(reading, helpers=tuple(helpers)), unclaimed(task, columns), is_strict=True)
