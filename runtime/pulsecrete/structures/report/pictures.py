"""A firm's logo, and the drawings and photographs of a report. Their content decides their type."""

import base64
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Template

LARGEST_MB, MOST_MB = 10, 40  # of one picture, and of all in a report
_MB = 1_000_000
LARGEST_BYTES = LARGEST_MB * _MB

NOT_A_PICTURE = Template(
    "not_a_picture", "name", "{name} is not a whole PNG, JPEG or SVG file", "save it as one"
)
PICTURE_TOO_LARGE = Template(
    "picture_too_large", "name", "{name} is over {mb} MB", "save it smaller", mb=LARGEST_MB
)
PICTURES_TOO_LARGE = Template(
    "pictures_too_large",
    "",
    "the report's pictures come to over {mb} MB",
    "save them smaller, or leave some out",
    mb=MOST_MB,
)

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_JPEG_SCAN = 0xDA
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)  # baseline, extended and progressive: those that browsers show


class Picture(NamedTuple):
    content: bytes
    media_type: str
    caption: str = ""

    @property
    def address(self) -> str:
        """For an <img>, in which a browser runs none of an SVG's scripts and fetches nothing."""
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


def picture_of(content: bytes, name: str, caption: str = "") -> Picture:
    """Raises InputError for what a browser would not show. `name` is the file's, for messages."""
    if len(content) > LARGEST_BYTES:
        raise InputError(PICTURE_TOO_LARGE(name))
    checks = {"image/png": _is_png, "image/jpeg": _is_jpeg, "image/svg+xml": _is_svg}
    for media_type, is_whole in checks.items():
        if is_whole(content):
            return Picture(content, media_type, caption)
    raise InputError(NOT_A_PICTURE(name))


def read_picture(path: Path, caption: str = "") -> Picture:
    with path.open("rb") as stream:
        return picture_of(stream.read(LARGEST_BYTES + 1), str(path), caption)


def refuse_too_many(sizes: Iterable[int]) -> None:
    """`sizes` are those of a report's pictures, in bytes."""
    if sum(sizes) > MOST_MB * _MB:
        raise InputError(PICTURES_TOO_LARGE())


def _is_png(content: bytes) -> bool:
    """Each chunk is a length, a type, its data and a checksum."""
    if not content.startswith(_PNG_SIGNATURE):
        return False
    start, kinds = len(_PNG_SIGNATURE), []
    while start + 12 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, start)
        end = start + 8 + length
        if zlib.crc32(content[start + 4 : end]).to_bytes(4) != content[end : end + 4]:
            return False
        kinds.append(kind)
        if kind == b"IEND":
            return kinds[0] == b"IHDR" and b"IDAT" in kinds
        start = end + 4
    return False


def _is_jpeg(content: bytes) -> bool:
    """Segments, each with a marker and a length, lead to the scan. Phones add data past the end."""
    if not content.startswith(_JPEG_START):
        return False
    start, has_frame = len(_JPEG_START), False
    while start + 4 <= len(content) and content[start] == 0xFF:
        marker, length = struct.unpack_from(">BH", content, start + 1)
        if marker == _JPEG_SCAN:
            return has_frame and content.find(_JPEG_END, start) > 0
        has_frame |= marker in _JPEG_FRAMES
        start += 1 if marker == 0xFF else 2 + length  # a marker may be padded
    return False


def _is_svg(content: bytes) -> bool:
    try:
        return ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"
    except (ElementTree.ParseError, LookupError, ValueError):  # the last two: an unknown encoding
        return False
