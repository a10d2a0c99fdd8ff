"""Compile an embedded model for this computer, and call it."""

import ctypes
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pulsecrete.core.api import CheckFailedError, Floats

STRICT = ("-std=c99", "-Wall", "-Wextra", "-pedantic")
_COMPILERS = ("cc", "gcc", "clang")
_SHOWN_OF_ERRORS = 2000


def find_compiler() -> str | None:
    """One that makes libraries for this computer. Some systems have a `cc` that is only a stub."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source = Path(folder, "trial.c")
        source.write_text("#include <math.h>\ndouble trial(double x) { return exp(x); }\n")
        for compiler in filter(shutil.which, _COMPILERS):
            try:
                load_library(compiler, source, ())
            except (CheckFailedError, OSError):
                continue
            return compiler
    return None


def load_library(compiler: str, source: Path, options: Sequence[str]) -> ctypes.CDLL:
    """Raises CheckFailedError if the source does not compile."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = Path(folder, "model.so")
        command = [compiler, *STRICT, *options, "-shared", "-fPIC", "-o", str(library)]
        done = subprocess.run(
            [*command, str(source.resolve()), "-lm"],
            capture_output=True,
            errors="replace",
            check=False,
        )
        if done.returncode:
            raise CheckFailedError(f"{compiler} fails on the C:\n{done.stderr[:_SHOWN_OF_ERRORS]}")
        return ctypes.CDLL(str(library))


class NativeModel:
    """The C of a model with so many `inputs`, compiled. It is for one thread at a time."""

    def __init__(
        self, source: Path, inputs: int, compiler: str, options: Sequence[str] = ("-O2",)
    ) -> None:
        self.library = load_library(compiler, source, options)
        self._predict = self.library[f"{source.stem}_predict"]
        self._features, self._mpa = (ctypes.c_double * inputs)(), (ctypes.c_double * 3)()
        self._row, self._found = map(np.ctypeslib.as_array, (self._features, self._mpa))

    def predict_row(self, row: Floats, site: ctypes.Array | None = None) -> list[float]:
        """The strength, its lower and upper bound, and the status."""
        self._row[...] = row
        status = self._predict(self._features, site, self._mpa)
        return [*self._found.tolist(), status]

    def predict(self, rows: Floats, device_values: Floats | None = None) -> Floats:
        """Rows x those four."""
        site = None if device_values is None else np.ctypeslib.as_ctypes(device_values)
        return np.array([self.predict_row(row, site) for row in rows])
