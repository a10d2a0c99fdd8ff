"""Set up the pages' templates, which build on the report's."""

from pathlib import Path

import jinja2
from flask import Flask

from pulsecrete.report.environment import TEMPLATES, configure
from pulsecrete.tasks.pulse import Transmission
from pulsecrete.voices import PAGE

VOICE = PAGE


def set_up_templates(app: Flask) -> None:
    app.jinja_loader = jinja2.FileSystemLoader([Path(__file__).parent / "templates", TEMPLATES])
    configure(app.jinja_env).globals["voice"] = VOICE


def region_address(region_id: int, kind: Transmission) -> str:
    """How an address names a region, read in one way."""
    return f"{region_id}-{kind.value}"
