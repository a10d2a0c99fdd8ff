"""Connections that a server's threads take in turn. A new one costs a second sync of the disk."""

from contextlib import suppress
from pathlib import Path

from pulsecrete_devices.record.record import Record


class RecordPool:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[Record] = []

    def take(self) -> Record:
        with suppress(IndexError):
            return self._idle.pop()
        return Record(self._path, create=False)

    def give_back(self, record: Record) -> None:
        self._idle.append(record)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
