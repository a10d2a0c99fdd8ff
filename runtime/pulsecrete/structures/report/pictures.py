"""A firm's logo, and the drawings and photographs of a report. Their content decides their type.

A report goes to a client, so a bitmap loses what a camera noted in it, such as where it stood.
"""

import base64
import struct
import zlib
from collections.abc import Iterable
from typing import Literal, NamedTuple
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
_JPEG_NOTES = (*range(0xE1, 0xF0), 0xFE)  # the segments of applications, and comments
_JPEG_COLOUR_NOTES = (b"ICC_PROFILE", b"Adobe")
_PNG_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
_EXIF, _EXIF_ORIENTATION = b"Exif\0\0", 0x0112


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
    readers = {"image/png": _bare_png, "image/jpeg": _bare_jpeg, "image/svg+xml": _svg}
    for media_type, read in readers.items():
        if bare := read(content):
            return Picture(bare, media_type, caption)
    raise InputError(NOT_A_PICTURE(name))


def refuse_too_many(sizes: Iterable[int]) -> None:
    """`sizes` are those of a report's pictures, in bytes."""
    if sum(sizes) > MOST_MB * _MB:
        raise InputError(PICTURES_TOO_LARGE())


def _bare_png(content: bytes) -> bytes | None:
    """Each chunk is a length, a type, its data and a checksum."""
    if not content.startswith(_PNG_SIGNATURE):
        return None
    start, kinds, kept = len(_PNG_SIGNATURE), [], [_PNG_SIGNATURE]
    while start + 12 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, start)
        data = content[start + 8 : start + 8 + length]
        if not content.startswith(chunk := _png_chunk(kind, data), start):
            return None
        kinds.append(kind)
        if kind not in _PNG_TEXTS:
            kept.append(_png_chunk(kind, _orientation_only(data)) if kind == b"eXIf" else chunk)
        if kind == b"IEND":
            return b"".join(kept) if kinds[0] == b"IHDR" and b"IDAT" in kinds else None
        start += len(chunk)
    return None


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def _bare_jpeg(content: bytes) -> bytes | None:
    """Segments, each with a marker and a length, lead to the scan. Phones add video after it."""
    if not content.startswith(_JPEG_START):
        return None
    start, has_frame, kept = len(_JPEG_START), False, [_JPEG_START]
    while start + 4 <= len(content) and content[start] == 0xFF:
        marker, length = struct.unpack_from(">BH", content, start + 1)
        if marker == 0xFF:  # a marker may be padded
            start += 1
            continue
        if marker == _JPEG_SCAN:
            scan, end, _ = content[start:].partition(_JPEG_END)
            return b"".join([*kept, scan, end]) if has_frame and end else None
        has_frame |= marker in _JPEG_FRAMES
        data = content[start + 4 : start + 2 + length]
        if is_exif := data.startswith(_EXIF):
            data = _EXIF + _orientation_only(data.removeprefix(_EXIF))
        if is_exif or marker not in _JPEG_NOTES or data.startswith(_JPEG_COLOUR_NOTES):
            kept.append(struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data)
        start += 2 + length
    return None


def _orientation_only(exif: bytes) -> bytes:
    """A browser turns a photograph upright by this one entry of its first directory."""
    order: Literal["little", "big"] = "little" if exif.startswith(b"II") else "big"
    directory = exif[int.from_bytes(exif[4:8], order) :]
    count = int.from_bytes(directory[:2], order)
    entries = (directory[start : start + 12] for start in range(2, 2 + 12 * count, 12))
    entry = next((e for e in entries if e.startswith(_EXIF_ORIENTATION.to_bytes(2, order))), b"")
    return exif[:4] + (8).to_bytes(4, order) + bool(entry).to_bytes(2, order) + entry + bytes(4)


def _svg(content: bytes) -> bytes | None:
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError):  # the last two: an unknown encoding
        return None
    return content if root.tag == "{http://www.w3.org/2000/svg}svg" else None
