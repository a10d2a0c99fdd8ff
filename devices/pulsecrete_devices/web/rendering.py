"""Set up the pages' templates, which build on the report's."""

from pathlib import Path

import jinja2
from flask import Flask, g, request

from pulsecrete.core.api import Column, Transmission, Voice
from pulsecrete.structures.api import LABELS, PAGE
from pulsecrete.structures.report.api import TEMPLATES, configure, report_template

VOICE = PAGE
_SI_PAGES = ("design", "mix", "score")  # they belong to no project


def set_up_templates(app: Flask) -> None:
    app.jinja_loader = jinja2.FileSystemLoader([Path(__file__).parent / "templates", TEMPLATES])
    configure(app.jinja_env).globals |= {"voice": VOICE, "caption": caption, "COLUMNS": LABELS}
    app.jinja_env.globals["project_voice"] = project_voice
    app.context_processor(lambda: {"voice": project_voice()})
    app.jinja_env.filters["in_words"] = in_words


def compile_templates(app: Flask) -> None:
    """Ahead of the first visitor, who would otherwise wait for it."""
    for environment in (app.jinja_env, report_template().environment):
        for name in environment.list_templates():
            environment.get_template(name)


def project_voice() -> Voice:
    """For a survey's pages, which show and read every quantity in their project's units."""
    if "project" not in g or request.blueprint in _SI_PAGES:
        return VOICE
    return g.project.settings.presentation.speaking(VOICE)


def caption(column: Column, voice: Voice = VOICE) -> str:
    """A field's label, in the words that a refusal uses for it."""
    label = column.label if len(column.label) == 1 else column.label[0].upper() + column.label[1:]
    return f"{label} ({voice.shown_unit(column.unit)})" if column.unit else label


def in_words(cell: str) -> str:
    return {"true": "yes", "false": "no"}.get(cell, cell)


def region_address(region_id: int, kind: Transmission) -> str:
    """How an address names a region, read in one way."""
    return f"{region_id}-{kind.value}"
