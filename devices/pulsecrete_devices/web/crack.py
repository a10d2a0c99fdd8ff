"""The page that gives the depth of a surface crack."""

from flask import Blueprint, render_template, request

from pulsecrete.core.api import InputError
from pulsecrete.structures.api import CRACK, CrackDepths, crack_depths_of
from pulsecrete_devices.web.forms import refused_on, settled_numbers

pages = Blueprint("crack", __name__)


def _typed() -> dict[str, str]:
    return {column.name: request.args.get(column.name, "").strip() for column in CRACK.inputs}


def _page(found: CrackDepths | None = None) -> str:
    return render_template("crack.html", columns=CRACK.inputs, typed=_typed(), found=found)


@pages.get("/crack")
@refused_on(_page)
def crack() -> str:
    if not any(_typed().values()):
        return _page()
    found = crack_depths_of(settled_numbers(_typed(), CRACK.inputs))
    if not found.depth_mm[0] > 0:
        raise InputError(found.notes[0][0])
    return _page(found)
