"""The templates' environment, which the page and the report share."""

import json
from pathlib import Path
from typing import Any

import jinja2

from pulsecrete import __version__
from pulsecrete.standards.elasticity import dynamic_modulus_gpa
from pulsecrete_devices.measurements import GRADE_TABLE, quality_grade
from pulsecrete_devices.survey import ASSUMED_DENSITY, DETAILS, TRANSMISSIONS
from pulsecrete_devices.wording import plural

WEB = Path(__file__).parent / "web"


def _number(value: Any, decimals: int = 1) -> str:
    return (
        "–"
        if value is None or value != value or isinstance(value, jinja2.Undefined)
        else f"{value:.{decimals}f}"
    )


def configure(environment: jinja2.Environment) -> jinja2.Environment:
    """Add what the templates use."""
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters |= {
        "number": _number,
        "plural": plural,
        "from_json": json.loads,
        "unit": lambda unit: unit.replace("m3", "m³"),
        "grade": lambda velocity: quality_grade(velocity) if velocity else "–",
        "modulus": lambda velocity: velocity and dynamic_modulus_gpa(velocity, ASSUMED_DENSITY),
    }
    environment.globals |= {
        "version": __version__,
        "DETAILS": DETAILS,
        "DENSITY": ASSUMED_DENSITY,
        "GRADE_TABLE": GRADE_TABLE,
        "TRANSMISSIONS": TRANSMISSIONS,
    }
    return environment
