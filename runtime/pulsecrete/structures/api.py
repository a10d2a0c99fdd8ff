"""The names of this layer that the other packages may use."""

from pulsecrete.structures.assessment.answer import Assessment, assess_region
from pulsecrete.structures.assessment.findings import Findings, PlaceFinding, findings_of
from pulsecrete.structures.codes.grades import GRADE_TABLES
from pulsecrete.structures.codes.registry import (
    CODES,
    DEFAULT_CODE,
    code_named,
    conversion_for,
    task_for,
)
from pulsecrete.structures.report.letter import Letter
from pulsecrete.structures.report.pictures import (
    LARGEST_BYTES,
    LARGEST_MB,
    MOST_MB,
    Picture,
    picture_of,
    refuse_too_many,
)
from pulsecrete.structures.report.settings import DEFAULT_TITLE, DETAILS, Presentation
from pulsecrete.structures.site import Site
from pulsecrete.structures.survey import columns as survey_cols
from pulsecrete.structures.survey.columns import core_form, shot_task, survey_form
from pulsecrete.structures.survey.core_sheets import take_cores, typed_core
from pulsecrete.structures.survey.cores import Core, Cores
from pulsecrete.structures.survey.crack import CRACK, CrackDepths, crack_depths_of
from pulsecrete.structures.survey.defects import Velocities, may_stand_out
from pulsecrete.structures.survey.matching import Matcher
from pulsecrete.structures.survey.pairing import UnpairedCore, make_core, make_unpaired, pair
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.rebound_shots import mark_refused_rebounds, transmission_of
from pulsecrete.structures.survey.survey import Survey, places_of
from pulsecrete.structures.survey.visits import refuse_unreadable_date
from pulsecrete.structures.voices import LABELS, PAGE
