"""Uploads and downloads, kept for a while in temporary folders that the system may clear."""

import secrets
import threading
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import NamedTuple

from flask import current_app
from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

KEPT = 64


class KeptFile(NamedTuple):
    token: str
    name: str  # as the user knows it
    path: Path


def in_users_names(sentence: str, files: Iterable[KeptFile]) -> str:
    """The sentence, with the user's name for each file in place of our path."""
    for file in files:
        sentence = sentence.replace(str(file.path), file.name)
    return sentence


class Scratch:
    def __init__(self) -> None:
        self._kept: dict[str, tuple[KeptFile, TemporaryDirectory[str]]] = {}
        self._lock = threading.Lock()

    def new(self, name: str) -> KeptFile:
        """A place for a file. The oldest one is dropped to make room."""
        Path(gettempdir()).mkdir(parents=True, exist_ok=True)
        folder = TemporaryDirectory(prefix="pulsecrete-", ignore_cleanup_errors=True)
        path = Path(folder.name, secure_filename(name)[-80:] or "table")
        file = KeptFile(secrets.token_hex(12), name, path)
        with self._lock:
            self._kept[file.token] = (file, folder)
            if len(self._kept) > KEPT:
                self._kept.pop(next(iter(self._kept)))[1].cleanup()
        return file

    def keep(self, upload: FileStorage) -> KeptFile:
        file = self.new(Path(upload.filename or "table").name)
        upload.save(file.path)
        return file

    def get(self, token: str) -> KeptFile | None:
        """None if it has been dropped or cleared."""
        with self._lock:
            if token not in self._kept:
                return None
            self._kept[token] = kept = self._kept.pop(token)  # now the newest
        return kept[0] if kept[0].path.is_file() else None


def scratch() -> Scratch:
    return current_app.config["SCRATCH"]
