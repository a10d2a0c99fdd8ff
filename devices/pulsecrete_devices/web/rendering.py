"""Set up the pages' templates, which build on the report's."""

from pathlib import Path

import jinja2
from flask import Flask

from pulsecrete.core.api import Column, Transmission
from pulsecrete.structures.api import LABELS, PAGE
from pulsecrete.structures.report.api import TEMPLATES, configure

VOICE = PAGE


def set_up_templates(app: Flask) -> None:
    app.jinja_loader = jinja2.FileSystemLoader([Path(__file__).parent / "templates", TEMPLATES])
    configure(app.jinja_env).globals |= {"voice": VOICE, "caption": caption, "COLUMNS": LABELS}
    app.jinja_env.filters["in_words"] = in_words


def caption(column: Column) -> str:
    """A field's label, in the words that a refusal uses for it."""
    label = column.label if len(column.label) == 1 else column.label[0].upper() + column.label[1:]
    return f"{label} ({VOICE.unit(column.unit)})" if column.unit else label


def in_words(cell: str) -> str:
    return {"true": "yes", "false": "no"}.get(cell, cell)


def region_address(region_id: int, kind: Transmission) -> str:
    """How an address names a region, read in one way."""
    return f"{region_id}-{kind.value}"
