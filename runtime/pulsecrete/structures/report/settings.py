"""What a report says of its project, and how it shows its results."""

from msgspec import Struct
from msgspec.structs import replace

from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Voice
from pulsecrete.core.scale import CORE, Scale
from pulsecrete.core.specimens import CUBE, CYLINDER, scale_for
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.structures.codes.grades import GRADE_TABLES, GradeTable
from pulsecrete.structures.codes.registry import code_named

DEFAULT_TITLE = "Concrete strength assessment"
LETTER_DETAILS = {
    "firm": "Firm",
    "address": "Firm's address",
    "client": "Client",
    "number": "Report number",
    "revision": "Revision",
    "issued": "Date of issue",
    "engineer": "Engineer",
    "checker": "Checker",
    "conclusions": "Conclusions",
}
SURVEY_DETAILS = {
    "site": "Site and structure",
    "operator": "Operator",
    "date": "Date of the survey",
    "instrument": "Instrument and frequency",
    "concrete": "Concrete mix and age",
    "conditions": "Surface, moisture and temperature",
    "remarks": "Path accuracy, corrections and deviations",
}
DETAILS = LETTER_DETAILS | SURVEY_DETAILS


class Presentation(Struct, frozen=True):
    title: str = DEFAULT_TITLE
    unit: str = "MPa"
    output_basis: str | None = None  # None: a 2:1 core for the standard, and the model's own
    grades: str | None = None

    def __post_init__(self) -> None:
        self.scale(CYLINDER)
        if self.grades and self.grades not in GRADE_TABLES:
            raise InputError(f"The table of grades is one of {', '.join(GRADE_TABLES)}.")

    @property
    def grade_table(self) -> GradeTable | None:
        return GRADE_TABLES[self.grades] if self.grades else None

    def grades_for(self, kind: Transmission) -> GradeTable | None:
        """An indirect reading is slower, and would grade sound concrete as doubtful."""
        return None if kind == Transmission.INDIRECT else self.grade_table

    def check_against(self, code: str) -> None:
        """Raises InputError if the code of practice cannot give its results on this basis."""
        conversion = code_named(code).conversion
        if self.output_basis == CUBE and not conversion.converts_cubes:
            raise InputError(f"{conversion.standard} has no factor for cubes. Show cylinders.")

    def scale(self, own_basis: str) -> Scale:
        """For strengths on a basis."""
        return scale_for(self.unit, own_basis, self.output_basis)

    @property
    def result_scale(self) -> Scale:
        """For a region's results, which are worked out for a 2:1 core."""
        scale = self.scale(CYLINDER)
        return scale._replace(specimen=CORE) if scale.specimen == CYLINDER else scale

    def speaking(self, voice: Voice) -> Voice:
        return replace(voice, scale=Scale(self.unit))
