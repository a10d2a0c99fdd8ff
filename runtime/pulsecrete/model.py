"""Load a model and estimate strengths."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from pulsecrete.arrays import Floats, Ints, Texts
from pulsecrete.envelope import INSIDE, REFUSED, Envelope
from pulsecrete.errors import ModelFileError
from pulsecrete.modelfile import ModelFile
from pulsecrete.readings import Readings
from pulsecrete.shapley import shapley_values
from pulsecrete.tables.memory import read_columns
from pulsecrete.tasks import TASKS, custom_task

SHIPPED_FOLDER = Path(__file__).parent / "models"
SHIPPED = {
    "upv": "upv-convgru.onnx",
    "rac": "rac-stack.onnx",
    "upv-convgru": "upv-convgru.onnx",
    "rac-stack": "rac-stack.onnx",
}

_STATUSES = np.array(["screening", "extrapolated", "refused"], dtype=object)
_SIMULATED = "the model was trained on simulated data, and says nothing about real concrete"
_NO_STRENGTH = "the model gives no positive strength for these inputs: test the concrete"


class Estimates(Struct, frozen=True, eq=False):
    """One entry per input row, in order. A refused row has NaN for its three numbers."""

    strength_mpa: Floats
    lower_mpa: Floats
    upper_mpa: Floats
    status: Texts
    cores: Ints
    reason: Texts

    def __len__(self) -> int:
        return len(self.status)

    def to_dict(self) -> dict[str, Any]:
        """The columns by name, for instance for `pandas.DataFrame`."""
        return {name: getattr(self, name) for name in self.__struct_fields__}


class Explanation(Struct, frozen=True, eq=False):
    """For each row, the baseline plus the contributions is the estimate. NaN if it is refused."""

    estimates: Estimates
    baseline_mpa: Floats
    contributions_mpa: dict[str, Floats]


class Model:
    """A model file, ready to predict. Get one from `load`."""

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.metadata = file.metadata
        self.envelope = Envelope(self.metadata.inputs, self.metadata.derived)
        self.input_names = self.envelope.names
        self.task = TASKS.get(self.metadata.task) or custom_task(self.input_names)

    def predict(self, columns: Any) -> Estimates:
        """Estimate strengths from a mapping of names to scalars or sequences, or a DataFrame.

        A bad row is refused in the result. A missing or ambiguous column raises InputError.
        """
        return self.estimate(read_columns(columns, self.task))

    def explain(self, columns: Any) -> Explanation:
        """Split each estimate into a baseline and each input's Shapley value, in MPa."""
        readings = read_columns(columns, self.task)
        return self.explanation(readings, self.estimate(readings))

    def explanation(self, readings: Readings, estimates: Estimates) -> Explanation:
        """Explain the estimates of rows that are already read."""
        scored = ~np.isnan(estimates.strength_mpa)
        features = self.envelope.fill_none(readings.features(self.input_names)[scored])
        background = np.array(self.metadata.background, dtype=float)
        values = np.full((len(scored), len(self.input_names)), np.nan)
        values[scored] = shapley_values(self.file.unguarded, features, background)
        baseline = np.where(scored, self.file.unguarded(background).mean(), np.nan)
        return Explanation(estimates, baseline, dict(zip(self.input_names, values.T, strict=True)))

    def estimate(self, readings: Readings) -> Estimates:
        """Estimate strengths for rows that are already read."""
        features = readings.features(self.input_names)
        problems = readings.problems()
        strength, lower, upper, level = self.file.run(features)
        reason = np.empty(readings.size, dtype=object)
        reason.fill("")
        flagged = (level != INSIDE).nonzero()[0]
        if len(flagged):
            reason[flagged] = [
                why or _NO_STRENGTH for why in self.envelope.reasons(features[flagged])
            ]
        for row, faults in problems.items():
            strength[row] = lower[row] = upper[row] = np.nan
            level[row], reason[row] = REFUSED, "; ".join(faults)
        for row, cautions in readings.cautions.items():
            if level[row] != REFUSED:
                reason[row] = "; ".join(filter(None, [reason[row], *cautions]))
        if self.metadata.data.simulated:
            reason[:] = ["; ".join(filter(None, [why, _SIMULATED])) for why in reason]
        cores = np.zeros(readings.size, dtype=np.int64)
        return Estimates(strength, lower, upper, _STATUSES[level], cores, reason)


def load(model: str | os.PathLike[str], *, threads: int = 1) -> Model:
    """Open a shipped model by name, or a model file by path. Raises ModelFileError."""
    path = SHIPPED_FOLDER / SHIPPED[model] if model in SHIPPED else Path(model)
    if not path.is_file():
        raise ModelFileError(
            f"There is no model {os.fspath(model)!r}. Name one of {', '.join(SHIPPED)}, "
            "or the path of an exported .onnx file."
        )
    return Model(ModelFile(path.read_bytes(), os.fspath(model), threads))
