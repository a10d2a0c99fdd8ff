"""Open a model file, prove that it is whole and answers as it did at export, and run it."""

import hashlib
import re
from typing import Any, NamedTuple

import msgspec
import numpy as np

from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.errors import ModelFileError
from pulsecrete.core.modelfile.envelope import Envelope
from pulsecrete.core.modelfile.metadata import FORMAT_VERSION, Metadata
from pulsecrete.core.modelfile.session import open_session
from pulsecrete.core.tasks import task_named
from pulsecrete.core.tasks.task import needing_main_test
from pulsecrete.core.versions import refuse_newer

TOLERANCE_MPA = 0.001
BLANK_CHECKSUM = "0" * 64
# Keeps a network's intermediate tensors in the processor's cache, and memory flat.
ROWS_PER_RUN = 1024

# The key of a tensor that is stored in another file, and the domain of non-standard operators.
_OUTSIDE_REFERENCES = (b"location", b"com.microsoft")
_STAMP_START = b'{"format_version":'
_STAMP = re.compile(re.escape(_STAMP_START) + rb'(\d{1,9}),"checksum":"([0-9a-f]{64})"')


class Outputs(NamedTuple):
    """The graph's outputs, by name."""

    strength_mpa: Floats
    lower_mpa: Floats
    upper_mpa: Floats
    status: Ints


_OUTPUTS = list(Outputs._fields)


class ModelFile:
    """A checked model file and its session."""

    def __init__(self, content: bytes, name: str, threads: int = 1) -> None:
        self.content, self._name, self._threads = content, name, threads
        self.metadata = _read_metadata(content, name)
        self.envelope = Envelope(
            self.metadata.inputs, self.metadata.derived, self.metadata.required_any
        )
        self.input_set = frozenset(self.envelope.names)
        self.task = task_named(self.metadata.task, self.envelope.categories)
        if not self.metadata.required_any:
            self.task = needing_main_test(self.task)
        ingredients = self.task.mix.inputs if self.task.has_mix_amounts else ()
        self.lacking_ingredients = [n for n in ingredients if n not in self.input_set]
        self._session = open_session(content, name, threads)
        self._check_probes()

    def __reduce__(self) -> tuple[Any, ...]:
        """A session cannot be pickled, so the file is opened again."""
        return ModelFile, (self.content, self._name, self._threads)

    def run(self, features: Floats) -> Outputs:
        """The graph's outputs for rows of raw inputs."""
        return Outputs(*self._run(_OUTPUTS, features))

    def unguarded(self, features: Floats) -> Floats:
        """The strength before the range guard, for the blends of rows that explanations need."""
        return self._run(["unguarded_mpa"], features)[0]

    def site_outputs(self, features: Floats) -> list[Floats]:
        """Each row's strength, site terms, and deviation of log strength within a typical site."""
        return self._run(["strength_mpa", "site_terms", "site_noise"], features)

    def _run(self, names: list[str], features: Floats) -> list[Any]:
        if len(features) <= ROWS_PER_RUN:
            return self._session.run(names, {"features": features})
        outputs: list[Any] = []
        for start in range(0, len(features), ROWS_PER_RUN):
            parts = self._run(names, features[start : start + ROWS_PER_RUN])
            outputs = outputs or [np.empty((len(features), *p.shape[1:]), p.dtype) for p in parts]
            for output, part in zip(outputs, parts, strict=True):
                output[start : start + ROWS_PER_RUN] = part
        return outputs

    def _check_probes(self) -> None:
        name, probes = self._name, self.metadata.probes
        stored = np.array([p.strength_mpa for p in probes], dtype=float)
        try:
            features = np.array([p.features for p in probes], dtype=float)
            found = self.run(features.reshape(len(probes), len(self.metadata.inputs))).strength_mpa
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelFileError(f"{name} does not run as its metadata says: {error}") from error
        if not np.allclose(found, stored, rtol=0, atol=TOLERANCE_MPA, equal_nan=True):
            raise ModelFileError(
                f"{name} does not give its stored answers on this computer, so it is not used. "
                "Try another onnxruntime release."
            )


def seal(content: bytes) -> bytes:
    """Write the file's SHA-256, taken with the checksum's own digits at zero, into the file."""
    stamp = find_stamp(content)
    if stamp is None:
        raise ValueError("the model has no Pulsecrete metadata")
    start, end = stamp.span(2)
    return content[:start] + _checksum(content, stamp) + content[end:]


def find_stamp(content: bytes) -> re.Match[bytes] | None:
    """The format version and checksum, read without parsing a file that may be damaged."""
    return _STAMP.match(content, max(content.rfind(_STAMP_START), 0))


def _checksum(content: bytes, stamp: re.Match[bytes]) -> bytes:
    start, end = stamp.span(2)
    digest = hashlib.sha256(memoryview(content)[:start])
    digest.update(BLANK_CHECKSUM.encode() + content[end:])
    return digest.hexdigest().encode()


def _read_metadata(content: bytes, name: str) -> Metadata:
    """The JSON that ends the file, once the file is known to be whole and self-contained."""
    stamp = find_stamp(content)
    if stamp is None:
        raise ModelFileError(
            f"{name} is not a Pulsecrete model, or is cut short or edited. "
            "`pulsecrete export` makes one."
        )
    refuse_newer(name, int(stamp[1]), FORMAT_VERSION, ModelFileError)
    if stamp[2] != _checksum(content, stamp):
        raise ModelFileError(f"{name} fails its checksum: it is damaged or edited. Copy it again.")
    if any(content.find(mark, 0, stamp.start()) >= 0 for mark in _OUTSIDE_REFERENCES):
        raise ModelFileError(
            f"{name} refers to other files or to custom operators, and is not run."
        )
    try:
        return msgspec.json.decode(content[stamp.start() :], type=Metadata)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise ModelFileError(f"{name} has unreadable metadata: {error}") from error
