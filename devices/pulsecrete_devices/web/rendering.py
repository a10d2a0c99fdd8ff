"""The templates' environment, which the page and the report share."""

from pathlib import Path
from typing import Any

import jinja2

from pulsecrete import __version__
from pulsecrete.calibration.notes import ROUTE_NAMES
from pulsecrete.notes import Voice, plural
from pulsecrete.standards.codes import code_named
from pulsecrete.standards.elasticity import dynamic_modulus_gpa
from pulsecrete.standards.grades import GRADE_TABLE, quality_grade
from pulsecrete.voices import PAGE

WEB = Path(__file__).parent
VOICE = PAGE
DETAILS = {
    "site": "Site and structure",
    "client": "Client",
    "operator": "Operator",
    "date": "Date of the survey",
    "instrument": "Instrument and frequency",
    "concrete": "Concrete mix and age",
    "conditions": "Surface, moisture and temperature",
    "remarks": "Path accuracy, corrections and deviations",
}
ASSUMED_DENSITY = 2400


def _number(value: Any, decimals: int = 1) -> str:
    if value is None or value != value or isinstance(value, jinja2.Undefined):
        return "–"
    return f"{value:.{decimals}f}"


def configure(environment: jinja2.Environment, voice: Voice = VOICE) -> jinja2.Environment:
    """Add what the templates use."""
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters |= {
        "number": _number,
        "plural": plural,
        "words": voice.joined,
        "sentence": voice.sentence,
        "unit": lambda unit: unit.replace("m3", "m³"),
        "grade": lambda velocity: quality_grade(velocity) if velocity > 0 else "–",
        "modulus": lambda velocity: dynamic_modulus_gpa(velocity, ASSUMED_DENSITY),
    }
    environment.globals |= {
        "version": __version__,
        "voice": voice,
        "code_named": code_named,
        "DETAILS": DETAILS,
        "DENSITY": ASSUMED_DENSITY,
        "GRADE_TABLE": GRADE_TABLE,
        "ROUTE_NAMES": ROUTE_NAMES,
    }
    return environment
