"""The page of a report's logo, drawings and photographs."""

import io
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, send_file, url_for

from pulsecrete.core.api import InputError
from pulsecrete.structures.api import LARGEST_BYTES, LARGEST_MB, MOST_MB
from pulsecrete_devices.station import pictures
from pulsecrete_devices.web.context import ID, station
from pulsecrete_devices.web.forms import changes_record, typed_fields

pages = Blueprint("pictures", __name__)


@pages.get("/pictures")
def listing(**_: Any) -> str:
    return render_template(
        "pictures.html",
        pictures=station().record.pictures.of_project(g.project.id),
        largest_bytes=LARGEST_BYTES,
        largest_mb=LARGEST_MB,
        most_mb=MOST_MB,
    )


@pages.post("/pictures/<any(logo, figure):kind>")
@changes_record(listing)
def add(kind: str) -> Any:
    upload = request.files.get("file")
    if not upload:
        raise InputError("Choose a picture's file.")
    name, caption = upload.filename or "", typed_fields().get("caption", "")
    pictures.add_picture(station(), upload.read(), name, caption, is_logo=kind == "logo")
    return redirect(url_for(".listing", saved=1), 303)


@pages.post(f"/pictures/<{ID}:picture_id>")
@changes_record(listing)
def change(picture_id: int) -> Any:
    if "remove" in request.form:
        pictures.remove_picture(station(), picture_id)
    else:
        pictures.caption_picture(station(), picture_id, typed_fields().get("caption", ""))
    return redirect(url_for(".listing", saved=1), 303)


@pages.get(f"/pictures/<{ID}:picture_id>")
def content(picture_id: int) -> Any:
    """As an attachment, so that an SVG is shown in an <img> and never opened as a page."""
    picture = pictures.stored_picture(station(), picture_id)
    ending = picture.media_type.removeprefix("image/").removesuffix("+xml")
    name = f"picture {picture_id}.{ending}"
    return send_file(
        io.BytesIO(picture.content), picture.media_type, as_attachment=True, download_name=name
    )
