"""Keep a workbook's pictures, which openpyxl drops unless Pillow is installed."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from openpyxl.drawing.image import Image
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.packaging.relationship import get_dependents, get_rels_path

_FORMATS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif"}


class _StoredPicture(Image):
    """A picture that is written back as it was stored, so that nothing needs to decode it."""

    def __init__(self, content: bytes, file_format: str, anchor: Any) -> None:
        self._content, self.format, self.anchor = content, file_format, anchor

    def _data(self) -> bytes:
        return self._content


def restore_pictures(source: ZipFile, book: Any) -> None:
    """Give each sheet that openpyxl loaded with no picture those that it has in `source`."""
    for sheet in book.worksheets:
        if not sheet._images:
            for drawing in sheet._rels.find(SpreadsheetDrawing._rel_type):
                sheet._images.extend(_pictures_in(source, drawing.target))


def _pictures_in(source: ZipFile, drawing_part: str) -> Iterator[_StoredPicture]:
    parts = source.namelist()
    if get_rels_path(drawing_part) not in parts:
        return
    try:
        drawing = SpreadsheetDrawing.from_tree(fromstring(source.read(drawing_part)))
    except TypeError:  # openpyxl raises this for a drawing that it cannot parse
        return
    links = get_dependents(source, get_rels_path(drawing_part))
    targets = {link.id: link.target for link in links}
    for picture in drawing._blip_rels:
        part = targets.get(picture.embed, "")
        file_format = _FORMATS.get(PurePosixPath(part).suffix.lower())
        if file_format and part in parts:
            yield _StoredPicture(source.read(part), file_format, picture.anchor)
