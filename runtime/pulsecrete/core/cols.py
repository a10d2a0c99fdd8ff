"""The standard columns as one namespace, for the other packages: `cols.VELOCITY`."""

from pulsecrete.core.columns import (
    AGE,
    BASIS,
    CORE_ID,
    ELEMENT,
    LOCATION,
    MEASURED,
    REMARKS,
    SPECIFIED,
    SPECIMEN,
    STUDY,
)
from pulsecrete.core.other_concrete import SCOPE_COLUMNS, SCOPE_NUMBERS, WEIGHT
from pulsecrete.core.places import EXCLUSION, FLOOR, REGION, WITHDRAWAL
from pulsecrete.core.specimens import (
    CORE_DIAMETER,
    CORE_FACTOR,
    CORE_LENGTH,
    CORE_MOISTURE,
    CORE_RATIO,
    REINFORCEMENT,
    SIZE_COLUMNS,
)
from pulsecrete.core.tasks.condition import CONDITION
from pulsecrete.core.tasks.hammer import HAMMER_ANGLE
from pulsecrete.core.tasks.pulse import (
    CONCRETE_TYPE,
    PATH,
    STEEL,
    TIME,
    TRANSMISSION,
    VELOCITY,
    ZERO_OFFSET,
)
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.core.tasks.scope import TEMPERATURE_COLUMN
