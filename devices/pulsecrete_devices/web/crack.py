"""The page that gives the depth of a surface crack."""

from flask import Blueprint, render_template, request

from pulsecrete.survey.crack import CRACK, crack_depths_of

pages = Blueprint("crack", __name__)


@pages.get("/crack")
def crack() -> str:
    typed = {column.name: request.args.get(column.name, "") for column in CRACK.inputs}
    found = crack_depths_of(typed) if any(typed.values()) else None
    return render_template("crack.html", typed=typed, found=found)
