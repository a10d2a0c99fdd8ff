"""Load a model, and estimate, explain and calibrate with it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pulsecrete import limits
from pulsecrete.arrays import Ints
from pulsecrete.columns import REGION
from pulsecrete.errors import InputError, ModelFileError
from pulsecrete.estimates import Estimates, Explanation, screen
from pulsecrete.modelfile import ModelFile
from pulsecrete.readings import Readings
from pulsecrete.shapley import shapley_values
from pulsecrete.tables.memory import read_columns
from pulsecrete.tasks import TASKS, custom_task

if TYPE_CHECKING:  # calibration is imported on use, to keep a cold start short
    from pulsecrete.calibration.site import Site

SHIPPED_FOLDER = Path(__file__).parent / "models"
SHIPPED = ("upv", "rac", "upv-convgru", "rac-stack")


class Model:
    """A model file, ready to predict. Get one from `load`.

    Methods take `columns`: a mapping of names to scalars or sequences, or a DataFrame.
    A missing or ambiguous column raises InputError.
    """

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.metadata = file.metadata
        self.input_names = file.envelope.names
        self.task = TASKS.get(self.metadata.task) or custom_task(self.input_names)

    def predict(self, columns: Any, site: "Site | None" = None) -> Estimates:
        """Estimate strengths. A bad row is refused in the result."""
        return self.estimate(read_columns(columns, self.task, (REGION,) if site else ()), site)

    def explain(self, columns: Any) -> Explanation:
        """Split each uncalibrated estimate into a baseline and each input's Shapley value."""
        readings = read_columns(columns, self.task)
        return self.explanation(readings, self.estimate(readings))

    def calibrate(
        self,
        cores: Any,
        basis: str | None = None,
        *,
        rule: str = "en",
        region: str | None = None,
        survey: Any = None,
        exclusions: Mapping[str, str] | None = None,
    ) -> "Site":
        """Calibrate to cores: columns of the inputs and `measured_mpa`.

        `basis` ("cylinder" or "cube") is for cores with no length and diameter, and `rule` ("en"
        or "astm") converts the others. `survey` holds the region's readings, for its
        characteristic strength, and `exclusions` a reason for each location to leave out of that.
        """
        from pulsecrete.calibration.cores import CORE_COLUMNS, take_cores
        from pulsecrete.calibration.coverage import SURVEY_COLUMNS, take_survey
        from pulsecrete.calibration.site import Site

        readings = read_columns(cores, self.task, CORE_COLUMNS)
        taken = take_cores(readings, self.task, _row_names(readings), basis, rule, region)
        if survey is None:
            if exclusions:
                raise InputError("Exclusions name locations of a survey. Give the survey too.")
            return Site(self.file, taken)
        readings = read_columns(survey, self.task, SURVEY_COLUMNS)
        return Site(
            self.file, taken, take_survey(readings, _row_names(readings), taken, exclusions or {})
        )

    def load_site(self, path: str | os.PathLike[str], refit: bool = False) -> "Site":
        """Open a SITE.json. One made with another model of this task opens only with `refit`."""
        from pulsecrete.calibration.record import read_record
        from pulsecrete.calibration.site import Site

        record = read_record(path)
        if record.task != self.metadata.task:
            raise InputError(f"{path} is for the task {record.task}, not {self.metadata.task}.")
        if record.model_checksum != self.metadata.checksum and not refit:
            raise InputError(
                f"{path} was made with another model. Refit its cores to this one with: "
                f"pulsecrete calibrate MODEL {path} --out NEW.json"
            )
        return Site(self.file, record.cores, record.survey)

    def suggest(self, survey: Any, cores: int = 3, site: "Site | None" = None) -> Ints:
        """The positions of the survey's rows at which cores would teach the most."""
        from pulsecrete.calibration.suggesting import suggest_rows

        readings = read_columns(survey, self.task, (REGION,))
        return suggest_rows(self.file, readings, self.estimate(readings, site), cores, site)

    def estimate(self, readings: Readings, site: "Site | None" = None) -> Estimates:
        """Estimate strengths for rows that are already read."""
        features = readings.features(self.input_names)
        estimates = screen(self.file, readings, features)
        if site is not None:
            if site.record.model_checksum != self.metadata.checksum:
                raise InputError("This site was calibrated with another model.")
            site.apply(readings, features, estimates)
        return estimates

    def explanation(self, readings: Readings, estimates: Estimates) -> Explanation:
        """Explain the uncalibrated estimates of rows that are already read."""
        scored = ~np.isnan(estimates.strength_mpa)
        features = self.file.envelope.fill_none(readings.features(self.input_names)[scored])
        background = np.array(self.metadata.background, dtype=float)
        values = np.full((len(scored), len(self.input_names)), np.nan)
        values[scored] = shapley_values(self.file.unguarded, features, background)
        baseline = np.where(scored, self.file.unguarded(background).mean(), np.nan)
        return Explanation(estimates, baseline, dict(zip(self.input_names, values.T, strict=True)))


def load(model: str | os.PathLike[str], *, threads: int = 1) -> Model:
    """Open a shipped model by name, or a model file by path. Raises ModelFileError."""
    path = model_path(model)
    if not path.is_file():
        raise ModelFileError(
            f"There is no model {os.fspath(model)!r}. Name one of {', '.join(SHIPPED)}, "
            "or the path of an exported .onnx file."
        )
    return Model(ModelFile(limits.read_file(path, limits.MODEL_BYTES), os.fspath(model), threads))


def model_path(model: str | os.PathLike[str]) -> Path:
    """The file that a shipped name or a path stands for."""
    return SHIPPED_FOLDER / f"{model}.onnx" if model in SHIPPED else Path(model)


def _row_names(readings: Readings) -> list[str]:
    return [f"row {number}" for number in range(1, readings.size + 1)]
