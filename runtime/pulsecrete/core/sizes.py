"""The sizes past which input is refused. Each is well above real use; docs/limits.md lists them."""

from pathlib import Path
from typing import BinaryIO

from pulsecrete.core.errors import InputError

TABLE_BYTES = 500_000_000
LINE_BYTES = 100_000
COLUMNS = 1000
UNPACKED_BYTES = 300_000_000
WORKBOOK_CELLS = 20_000_000
COPIED_CELLS = 500_000  # a larger workbook comes back as its table alone
MODEL_BYTES = 500_000_000
SITE_BYTES = 200_000_000

_PART_BYTES = 1 << 20


def read_file(path: str | Path, most: int) -> bytes:
    """A file's content. Raises InputError if it cannot be read, or has over `most` bytes."""
    try:
        with Path(path).open("rb") as file:
            size = Path(path).stat().st_size
            check_size(size, most, str(path))
            if size == 0:  # as a pipe's is
                return read_stream(file, most, str(path))
            return file.read(size)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_stream(stream: BinaryIO, most: int, name: str) -> bytes:
    content = bytearray()
    while part := stream.read(_PART_BYTES):
        content += part
        check_size(len(content), most, name)
    return bytes(content)


def check_size(size: int, most: int, name: str) -> None:
    if size > most:
        raise InputError(f"{name} is over the limit of {most / 1e6:g} MB.")
