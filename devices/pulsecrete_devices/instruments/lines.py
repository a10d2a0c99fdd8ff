"""Whole lines from standard input or a serial port."""

import errno
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from queue import Empty, SimpleQueue

import msgspec
import serial

from pulsecrete.core.api import InputError
from pulsecrete_devices.instruments.profile import Port

if sys.platform == "win32":
    _DriverError = OSError
else:
    from termios import error as _DriverError  # pyserial lets it through

LONGEST_LINE = 4096
_SILENCE_S = 2.0  # a line that stalls this long is given up
_MID_LINE_S = 0.1  # bytes this soon after opening may be the tail of a line
_RETRY_S = 0.5
_LINES_PER_BATCH = 500
# pyserial passes the system's error on as text. Windows's has its own number after an errno.
_WINDOWS_ERROR = re.compile(r", None, (\d+)\)$")
_POSIX_ERROR = re.compile(r"(?:\[Errno |\((?=\d+, ))(\d+)")
_WINDOWS_REJECTIONS = (1, 50, 87)  # invalid function, not supported, invalid parameter
_POSIX_REJECTIONS = (errno.EINVAL, errno.ENOTTY, errno.ENOTSUP)

Say = Callable[[str], None]


def excerpt_of(line: bytes) -> str:
    """Its start, in quotes, with whatever cannot be printed as an escape."""
    return repr(line[:60].decode(errors="replace"))


class LineBuffer:
    """Cuts bytes into lines at CR or LF, and never passes on a part of one."""

    def __init__(self, say: Say) -> None:
        self._say = say
        self._pending = b""
        self._spoilt = False

    def feed(self, data: bytes) -> list[bytes]:
        *lines, self._pending = re.split(rb"[\r\n]", self._pending + data)
        if lines and self._spoilt:
            self._spoilt = False
            self._skip(lines.pop(0))
        if len(self._pending) > LONGEST_LINE:
            self.give_up()
            self.spoil()
        for line in lines:
            if len(line) > LONGEST_LINE:
                self._skip(line)
        return [line for line in lines if line.strip() and len(line) <= LONGEST_LINE]

    def spoil(self) -> None:
        """The line now arriving has lost its start."""
        self._spoilt = True

    def give_up(self) -> None:
        """The line that has begun will not be finished."""
        self._skip(self._pending)
        self._pending, self._spoilt = b"", False

    def _skip(self, part: bytes) -> None:
        if part.strip():
            self._say(f"Skipped a broken line, which is not stored: {excerpt_of(part)}")


def standard_input(say: Say) -> Iterator[list[bytes]]:
    """The lines as they arrive, with all that are waiting in one batch."""
    buffer = LineBuffer(say)
    while data := sys.stdin.buffer.read1(16_384):  # type: ignore[union-attr]
        yield buffer.feed(data)
    yield buffer.feed(b"\n")


def serial_port(name: str, port: Port, say: Say) -> Iterator[list[bytes]]:
    """The same, for ever. While the port is unplugged, it waits.

    A thread keeps reading while the record is busy, as a port's own buffer holds few lines.
    """
    waiting: SimpleQueue[bytes | Exception] = SimpleQueue()

    def read() -> None:
        try:
            for line in chain.from_iterable(_port_lines(name, port, say)):
                waiting.put(line)
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        with suppress(Empty):  # on Windows, Ctrl-C ends only a wait that has a timeout
            batch = [waiting.get(timeout=_RETRY_S)]
            batch += [waiting.get() for _ in range(min(waiting.qsize(), _LINES_PER_BATCH))]
            yield [line for line in batch if isinstance(line, bytes)]
            if isinstance(batch[-1], Exception):
                raise batch[-1]


def _is_rejection(error: Exception) -> bool:
    """Whether the settings are called invalid, or the file no port. Any other fault may pass."""
    if found := _WINDOWS_ERROR.search(str(error)):
        return int(found[1]) in _WINDOWS_REJECTIONS
    if found := _POSIX_ERROR.search(str(error)):
        return int(found[1]) in _POSIX_REJECTIONS
    return not isinstance(error, OSError)  # from pyserial's own checks


def _port_lines(name: str, port: Port, say: Say) -> Iterator[list[bytes]]:
    settings = {key: value for key, value in msgspec.structs.asdict(port).items() if key != "name"}
    buffer, waiting = LineBuffer(say), False
    while True:
        try:
            link = serial.Serial(name, timeout=_SILENCE_S, exclusive=True, **settings)
        except (ValueError, OverflowError, NotImplementedError, OSError, _DriverError) as error:
            if _is_rejection(error):
                listed = ", ".join(f"{key} = {value}" for key, value in settings.items())
                raise InputError(
                    f"{name} rejects its settings ({listed}). Check that it is the instrument's "
                    "serial port, and the profile's [port] against the instrument's manual."
                ) from error
            if not waiting:
                say(f"Waiting for {name}: {error}")
            waiting = True
            time.sleep(_RETRY_S)
            continue
        with suppress(OSError, _DriverError), link:
            time.sleep(_MID_LINE_S)
            if link.in_waiting:
                buffer.spoil()
            say(f"Listening on {name}.")
            while True:
                if data := link.read(link.in_waiting or 1):
                    yield buffer.feed(data)
                else:
                    buffer.give_up()
        buffer.give_up()
        say(f"Lost {name}. Waiting for it.")
        waiting = True
        time.sleep(_RETRY_S)
