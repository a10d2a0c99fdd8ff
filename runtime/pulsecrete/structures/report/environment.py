"""The templates' environment, which the report and the station's page share."""

import html
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from pulsecrete.core.notes import Voice, age_in_words, capital, plural
from pulsecrete.core.places import UNNAMED_REGION
from pulsecrete.core.release import __version__
from pulsecrete.core.tasks.hammer import AS_READ, HAMMER_ANGLE
from pulsecrete.core.tasks.pulse import VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.standards.elasticity import dynamic_modulus_gpa
from pulsecrete.structures.report.maps import draw_map
from pulsecrete.structures.report.plots import calibration_plot
from pulsecrete.structures.report.settings import DETAILS, LETTER_DETAILS, SURVEY_DETAILS

TEMPLATES = Path(__file__).parent / "templates"
ASSUMED_DENSITY = 2400
_MOST_DATES = 6
# Notes are plain text, in which a symbol's subscript follows its first letter or its prime.
_SYMBOLS = ("fck,is", "fck", "fm", "sc", "se", "neff", "kn", "kc", "f'ceq", "f'c")
_SYMBOL = re.compile(rf"\b({'|'.join(_SYMBOLS)})(?![A-Za-z])")


def _is_missing(value: Any) -> bool:
    return value is None or isinstance(value, jinja2.Undefined) or not math.isfinite(value)


def _number(value: Any, decimals: int = 1) -> str:
    return "–" if _is_missing(value) else f"{value:.{decimals}f}"


def _as_given(value: Any) -> str:
    """With all the digits that it came with."""
    return "–" if _is_missing(value) else f"{value:.6g}"


def _rebound(inputs: Mapping[str, float]) -> str:
    """The number that counts, and what it was corrected from."""
    rebound, angle = inputs.get(REBOUND.name), inputs.get(HAMMER_ANGLE.name)
    if not angle:
        return _as_given(rebound if rebound is None else round(rebound, 1))
    direction = "up" if angle > 0 else "down"
    return f"{rebound:.1f} (read {inputs[AS_READ]:g}, {abs(angle):g}° {direction})"


def _reading(inputs: Mapping[str, float], voice: Voice) -> str:
    """Its velocity, or else its rebound number."""
    if not _is_missing(velocity := inputs.get(VELOCITY.name, math.nan)):
        return voice.measure(velocity, VELOCITY.unit, ".0f")
    return f"rebound {_rebound(inputs)}" if REBOUND.name in inputs else "no usable reading"


def _strength(mpa: Any, scale: Any, more_decimals: int = 0) -> str:
    return "–" if _is_missing(mpa) else scale.number(mpa, more_decimals)


def _amount(value: Any, unit: str, voice: Voice, si_format: str = ".6g") -> str:
    """A quantity that is given in an SI unit, in the voice's units and without the unit."""
    return "–" if _is_missing(value) else voice.scale.amount(value, unit, si_format)


def _measure(value: Any, unit: str, voice: Voice, si_format: str = ".6g") -> str:
    """The same, with the unit."""
    return f"{_amount(value, unit, voice, si_format)} {voice.shown_unit(unit)}"


def _age(days: Any) -> str:
    return "–" if _is_missing(days) else age_in_words(days)


def list_dates(dates: Sequence[str]) -> str:
    """All of them, or for a long survey its first and last."""
    if len(dates) > _MOST_DATES:
        return f"{len(dates)} days from {dates[0]} to {dates[-1]}"
    return " and ".join(filter(None, [", ".join(dates[:-1]), *dates[-1:]]))


def _subscripted(formula: str) -> str:
    """As HTML. For a code's own words only, as a user's name for a place may look like a symbol."""
    pieces = []
    for index, piece in enumerate(_SYMBOL.split(formula)):
        start = 2 if "'" in piece else 1
        symbol = f"{piece[:start]}<sub>{piece[start:]}</sub>"
        pieces.append(symbol if index % 2 else html.escape(piece))
    return "".join(pieces)


def configure(environment: jinja2.Environment) -> jinja2.Environment:
    """Add what the templates use."""
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters |= {
        "number": _number,
        "as_given": _as_given,
        "rebound": _rebound,
        "reading": _reading,
        "strength": _strength,
        "amount": _amount,
        "measure": _measure,
        "age": _age,
        "list_dates": list_dates,
        "subscripted": _subscripted,
        "plural": plural,
        "capital": capital,
        "sentence": lambda note, voice: voice.sentence(note),
        "unit": lambda unit: unit.replace("m3", "m³"),
        "region_name": lambda name: name or UNNAMED_REGION,
        "modulus": lambda velocity: dynamic_modulus_gpa(velocity, ASSUMED_DENSITY),
    }
    environment.globals |= {
        "version": __version__,
        "draw_map": draw_map,
        "calibration_plot": calibration_plot,
        "DETAILS": DETAILS,
        "LETTER_DETAILS": LETTER_DETAILS,
        "SURVEY_DETAILS": SURVEY_DETAILS,
        "DENSITY": ASSUMED_DENSITY,
    }
    return environment
