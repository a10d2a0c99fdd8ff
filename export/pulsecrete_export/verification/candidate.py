"""Run any ONNX file on raw inputs, to compare it with a run."""

import json
import math
from functools import cached_property

import msgspec
import numpy as np
import onnx

from pulsecrete.core.api import (
    METADATA_KEY,
    Envelope,
    Floats,
    InputError,
    Outputs,
    SitePrior,
    open_session,
)

_TYPES = {"tensor(double)": np.float64, "tensor(float)": np.float32}
_OUR_OUTPUTS = (*Outputs._fields, "unguarded_mpa", "site_terms", "site_noise")
_ROWS_PER_RUN = 1024
_SINGLE_ROWS = 200


class Candidate:
    """A file with one input of all columns, or one input named after each column."""

    def __init__(self, content: bytes, name: str, envelope: Envelope) -> None:
        self._content = content
        self._name = name
        self._envelope = envelope
        self._session = open_session(content, name)
        stored = self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY)
        self.is_ours = stored is not None
        self._metadata = metadata = json.loads(stored or "{}")
        self.format_version: int | None = metadata.get("format_version")
        self.stages: dict[str, str] = metadata.get("stages", {})
        outputs = [output.name for output in self._session.get_outputs()]
        strength = "strength_mpa" if "strength_mpa" in outputs else outputs[0]
        self._outputs = {"strength_mpa": strength}
        if self.is_ours:
            self._outputs = {output: output for output in _OUR_OUTPUTS}
        if missing := [output for output in self._outputs.values() if output not in outputs]:
            raise InputError(f"{name} lacks the outputs {', '.join(missing)}.")
        self._check_inputs()

    def _check_inputs(self) -> None:
        names, ports = self._envelope.names, self._session.get_inputs()
        if self.is_ours:
            found = [entry["name"] for entry in self._metadata["inputs"]]
            fits = found == names
        elif len(ports) > 1:
            found = [port.name for port in ports]
            fits = sorted(found) == sorted(names)
        else:
            found = ports[0].shape
            fits = len(found) > 1 and (not isinstance(found[1], int) or found[1] == len(names))
        if not fits or any(port.type not in _TYPES for port in ports):
            raise InputError(
                f"{self._name} takes other inputs ({found}) than the run, whose {len(names)} are "
                f"{', '.join(names)}, as float32 or float64."
            )

    def outputs(self, features: Floats) -> dict[str, Floats]:
        """Each output of one of our files. Another tool's gives its first as `strength_mpa`."""
        if not self.is_ours:  # "empty means none" is a rule of ours
            features = self._envelope.fill_none(features)
        takes_one_row = self._session.get_inputs()[0].shape[:1] == [1]
        # A graph may have a branch for small batches, so the first rows are run one at a time.
        singly = len(features) if takes_one_row else min(_SINGLE_ROWS, len(features))
        starts = [*range(1, singly), *range(singly, len(features), _ROWS_PER_RUN)]
        wanted = list(self._outputs.values())
        runs = [self._session.run(wanted, self._feed(part)) for part in np.split(features, starts)]
        found = {}
        for name, parts in zip(self._outputs, zip(*runs, strict=True), strict=True):
            values = np.concatenate([np.ravel(part) for part in parts]).astype(float)
            shape = self._shape(name, len(features))
            if values.size != math.prod(shape):
                raise InputError(f"{self._name} does not give {name} in the shape {shape}.")
            found[name] = values.reshape(shape)
        return found

    def _shape(self, output: str, rows: int) -> tuple[int, ...]:
        return (rows, len(self.site_prior.terms)) if output == "site_terms" else (rows,)

    @cached_property
    def site_prior(self) -> SitePrior:
        """The prior in the metadata of one of our files."""
        try:
            return msgspec.convert(self._metadata.get("site_prior"), SitePrior)
        except msgspec.ValidationError as error:
            raise InputError(f"{self._name} has unreadable metadata: {error}") from error

    def stage_values(self, features: Floats) -> dict[str, Floats]:
        """What one of our files computes at each stage."""
        model = onnx.load_from_string(self._content)
        present = {output for node in model.graph.node for output in node.output}
        tensors = sorted(set(self.stages.values()) & present)
        inner = set(tensors) - {output.name for output in model.graph.output}
        model.graph.output.extend(onnx.ValueInfoProto(name=tensor) for tensor in inner)
        session = open_session(model.SerializeToString(), self._name)
        values = dict(zip(tensors, session.run(tensors, self._feed(features)), strict=True))
        return {stage: values[tensor] for stage, tensor in self.stages.items() if tensor in values}

    def _feed(self, features: Floats) -> dict[str, np.ndarray]:
        ports, names = self._session.get_inputs(), self._envelope.names
        feed = {}
        for port in ports:
            values = features if len(ports) == 1 else features[:, names.index(port.name)]
            while values.ndim < len(port.shape):
                values = values[..., None]
            feed[port.name] = values.astype(_TYPES[port.type])
        return feed
