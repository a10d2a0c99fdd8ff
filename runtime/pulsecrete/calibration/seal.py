"""The header of a device's site values: whose they are, their checksum, and their name and date."""

import datetime
import math
import unicodedata
import zlib
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from pulsecrete.calibration.device_values import SiteValues
from pulsecrete.core.arrays import Floats
from pulsecrete.core.modelfile.metadata import Metadata

FORMAT_VERSION = 3
SIGNIFICANT_DIGITS = 7  # which survive a serial line, a spreadsheet and, nearly, a float32
NAME_BYTES, DATE_BYTES = 40, 10

# The header's parts. The length is there twice, as C must trust it before it can take the checksum.
MARKS, CHECKSUM, LENGTHS = slice(0, 3), slice(3, 5), slice(5, 7)
NAME = slice(LENGTHS.stop, LENGTHS.stop + NAME_BYTES // 2)
DATE = slice(NAME.stop, NAME.stop + DATE_BYTES // 2)
HEADER_SIZE = DATE.stop

_DIGITS_PER_MARK = 5  # of the model's checksum. float32 holds such a number exactly.
_NEGLIGIBLE = 1e-37  # a float32 holds no number that is much smaller
_HALF_WORD = 2.0**16
_CONTROLS = ("Cc", "Cs", "Zl", "Zp")  # Unicode's control codes, surrogates and line breaks


class Label(Struct, frozen=True):
    """What a device shows of its site. The date is that of the calibration."""

    name: str = ""
    date: datetime.date | None = None

    def packed(self) -> Floats:
        """Two bytes of UTF-8 to a number."""
        name = as_shown(self.name).encode().ljust(NAME_BYTES, b"\0")
        date = str(self.date or "").encode().ljust(DATE_BYTES, b"\0")
        return np.frombuffer(name + date, ">u2").astype(float)


def as_shown(name: str) -> str:
    """On one line, and without its middle if it is too long, as names often differ at the end."""
    text = "".join(" " if unicodedata.category(x) in _CONTROLS else x for x in name).encode()
    if len(text) > NAME_BYTES:
        kept = NAME_BYTES // 2 - 1
        text = text[:kept] + b".." + text[-kept:]
    return text.decode(errors="ignore")


def sealed(metadata: Metadata, label: Label, values: Floats) -> Floats:
    """The header, and then the values with no more digits than any link will keep.

    The inputs that all cores share keep all of theirs, as a tree may branch on the last.
    """
    kept = np.where(np.abs(values) < _NEGLIGIBLE, 0.0, values)
    rounded = shortened(kept)
    shared = SiteValues.unpacked(np.arange(len(values)), metadata).shared
    rounded[shared] = kept[shared]
    length = HEADER_SIZE + len(rounded)
    covered = np.hstack([length, length, label.packed(), rounded])
    return np.hstack([marks(metadata), *checksum(covered[None], np.arange(len(covered))), covered])


def shortened(values: np.ndarray, digits: int = SIGNIFICANT_DIGITS) -> Floats:
    """As they are read back once printed with so many digits."""
    rounded = [float(f"{value:.{digits}g}") + 0.0 for value in values.ravel().tolist()]
    return np.reshape(rounded, values.shape)


def marks(metadata: Metadata) -> list[int]:
    """Two numbers for the model, and one for the layout. None is zero, as blank memory is.

    Firmware from release 0.2.0 takes only a layout of 1 or 2.
    """
    digits = (metadata.checksum[start:][:_DIGITS_PER_MARK] for start in (0, _DIGITS_PER_MARK))
    layout = zlib.crc32(msgspec.json.encode([FORMAT_VERSION, metadata.layout]))
    return [*(1 + int(each, 16) for each in digits), FORMAT_VERSION + layout % 16**_DIGITS_PER_MARK]


def checksum(row: Any, positions: Any) -> list[Any]:
    """The halves of 32 bits, from one row of numpy's or of the export's symbols.

    It is the sum of each word plus its upper half, weighted by 1, 3, 5 and so on. That misses no
    change of one or two of their bits. A CRC would take a device three times as long at each
    reading, and ONNX could not follow it.
    """
    weights = positions * 2 + 1
    high, low = ((half * weights).sum(axis=1) for half in _halves(_words(row)))  # exact in doubles
    carry, lower_half = _halves(low + high)
    return [_halves(high + carry)[1], lower_half]


def _words(values: Any) -> Any:
    """Each double's upper 32 bits, once 9/16 of the last of them is added.

    That puts each step halfway between two float32s, so a value and its float32 share a word.
    """
    magnitudes = np.where(values == 0, 1.0, np.abs(values))
    exponents = np.floor(np.log(magnitudes) / math.log(2))
    significands = np.floor(magnitudes / 2.0**exponents * 2**20 + 9 / 16)
    words = np.where(values < 0, 2.0**31, 0.0) + (exponents + 1022) * 2**20 + significands
    return np.where(values == 0, 0.0, words)


def _halves(whole_numbers: Any) -> tuple[Any, Any]:
    high = np.floor(whole_numbers / _HALF_WORD)
    return high, whole_numbers - high * _HALF_WORD
