"""The columns of a survey's sheets, beyond a model's inputs."""

from functools import lru_cache

from msgspec.structs import replace

from pulsecrete.errors import InputError
from pulsecrete.standards.conversion import SIZE_COLUMNS
from pulsecrete.tasks import UPV, VELOCITY, Task
from pulsecrete.tasks.columns import (
    BASIS,
    CORE_ID,
    LOCATION,
    MEASURED,
    SPECIMEN,
    YES_OR_NO,
    Column,
    label,
)

REGION = label("region", "test region, zone, test zone, concrete region")
FLOOR = label("floor", "level, storey, story, floor level")
ELEMENT = label(
    "element",
    "element id, element no, member, member id, structural element, structural member, component, "
    "column, column id, column no, beam, wall, slab, pile",
)
EXCLUSION = label("exclusion_reason")
WITHDRAWAL = label("withdrawal_reason")
REINFORCEMENT = Column(
    "reinforcement",
    description="bar in the core",
    aliases="reinforcement in core, rebar, rebar present, bar, bars, steel, steel in core",
    categories=(("none",), ("across the axis",), ("along the axis",)),
    is_text=True,
    changes_strength=False,
)
_DATE_NAMES = "date tested, date read, survey date, date surveyed, visit date, date time"
_DATE_FORMATS = ("dd mm yyyy", "dd mm yy", "mm dd yyyy", "mm dd yy", "yyyy mm dd")
DATE = replace(
    label("date", ", ".join([_DATE_NAMES, *(f"date {form}" for form in _DATE_FORMATS)])),
    never_with="concrete",  # "Concrete date" is when it was cast
    prevails_with="^date$",
)
CORE_DATE = replace(
    DATE,
    aliases=f"{DATE.aliases}, core date, coring date, date cored, drilling date, date drilled",
    prevails_with="^date$|cor|drill",
)
# A table of places, such as the station's, says in these what its shots showed.
DEFECT = Column(
    "possible_defect", description="possible defect", categories=YES_OR_NO, changes_strength=False
)
REFUSED_SHOTS = Column("refused_shots", changes_strength=False)
X = Column("x_m", "m", "x", aliases="x", changes_strength=False)
Y = Column("y_m", "m", "y", aliases="y", changes_strength=False)

PLACE_COLUMNS = (REGION, FLOOR, ELEMENT, LOCATION)
SHOT_COLUMNS = (
    *PLACE_COLUMNS,
    SPECIMEN,
    X,
    Y,
    EXCLUSION,
    WITHDRAWAL,
    DEFECT,
    REFUSED_SHOTS,
)
CORE_COLUMNS = (
    *PLACE_COLUMNS,
    SPECIMEN,
    CORE_ID,
    MEASURED,
    *SIZE_COLUMNS,
    BASIS,
    REINFORCEMENT,
    EXCLUSION,
    WITHDRAWAL,
)


def takes_velocity(task: Task) -> bool:
    """Whether the task's rows are shots at places. Other tasks' rows each stand alone."""
    return task.has_input(VELOCITY.name)


@lru_cache(maxsize=16)
def shot_task(task: Task, needs_velocity: bool = True) -> Task:
    """What one shot may hold: all that a upv reading may, and the model's other inputs.

    Those are optional here, as another of the place's shots may give them.
    """
    if not takes_velocity(task):
        raise InputError("A survey needs a model that takes a pulse velocity: upv or lwac.")
    velocity = VELOCITY if needs_velocity else replace(VELOCITY, empty="unknown")
    usual = [velocity if column == VELOCITY else column for column in UPV.inputs]
    others = [replace(c, empty="unknown") for c in task.inputs if not UPV.has_input(c.name)]
    helpers = [c for c in UPV.helpers if not task.has_input(c.name)]
    return replace(UPV, inputs=(*usual, *others), helpers=tuple(helpers), scope=task.scope)
