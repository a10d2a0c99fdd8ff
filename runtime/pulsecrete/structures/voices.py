"""The voices for people who see no column's name: on a page, and in a report."""

from pulsecrete.core.notes import Voice
from pulsecrete.core.specimens import CORE_FACTOR, CORE_LOAD, CORE_MOISTURE
from pulsecrete.core.tasks import TASKS
from pulsecrete.sheets.results import RESULT_COLUMNS
from pulsecrete.structures.survey.columns import SHOT_COLUMNS
from pulsecrete.structures.survey.crack import CRACK

_OF_TASKS = [column for task in (*TASKS.values(), CRACK) for column in task.columns]
_COLUMNS = (*_OF_TASKS, *SHOT_COLUMNS, *RESULT_COLUMNS, CORE_MOISTURE, CORE_FACTOR, CORE_LOAD)
LABELS = {column.name: column for column in _COLUMNS}

PAGE = Voice(LABELS)
# Its reader cannot act on advice to the operator, and must see every place that is meant.
REPORT = Voice(LABELS, advises=False, most_listed=None)
