"""Load a model, and estimate, explain and calibrate with it."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import Estimates, Explanation, screen
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.modelfile.shipped import open_model_file
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.batches import EARLY_STRENGTH
from pulsecrete.core.tasks.pulse import may_hold_traverses

# The other layers are imported on use, to keep a cold start short.
if TYPE_CHECKING:
    from pulsecrete.calibration.base import Calibration
    from pulsecrete.plants.design.result import Design
    from pulsecrete.plants.plant import Plant
    from pulsecrete.structures.assessment.answer import Assessment

Sites: TypeAlias = "Calibration | Sequence[Calibration] | None"


class Model:
    """A model file, ready to predict. Get one from `load`.

    Methods take `columns`: a mapping of names to scalars or sequences, or a DataFrame.
    A missing or ambiguous column raises InputError.
    """

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.metadata = file.metadata
        self.input_names = file.envelope.names
        self.task = file.task

    def predict(self, columns: Any, site: Sites = None) -> Estimates:
        """Estimate strengths. A bad row is refused in the result. Each site covers its region."""
        sites = self.own_sites(site)
        return self.estimate(self._read(columns, bool(sites)), sites)

    def explain(self, columns: Any) -> Explanation:
        """Split each uncalibrated estimate into a baseline and each input's Shapley value."""
        readings = self._read(columns, by_region=False)
        return self.explanation(readings, self.estimate(readings))

    def calibrate(
        self,
        cores: Any,
        basis: str | None = None,
        *,
        rule: str | None = None,
        code: str = "en13791",
        region: str | None = None,
        transmission: str | None = None,
        survey: Any = None,
        exclusions: Mapping[str, str] | None = None,
    ) -> "Calibration":
        """Calibrate to cores: columns of the inputs and `measured_mpa`.

        `basis` ("cylinder" or "cube") is for cores with no length and diameter, and `rule` ("en"
        or "astm") converts the others in place of the code's own factors. `survey` holds the
        region's readings, for its characteristic strength by the code of practice `code`, and
        `exclusions` a reason for each place to leave out of that.
        """
        from pulsecrete.calibrating import calibrate_sheets, results_form
        from pulsecrete.structures.codes.registry import task_for
        from pulsecrete.structures.fieldwork import Choices
        from pulsecrete.structures.survey.columns import survey_form

        choices = Choices(basis, rule, code, region, transmission, exclusions or {})
        task = task_for(self.task, code)
        results = results_form(task, survey is not None).read_columns(cores)
        shots = None if survey is None else survey_form(task).read_columns(survey)
        return calibrate_sheets(self.file, results, shots, choices)

    def assess(
        self,
        survey: Any,
        cores: Any = None,
        basis: str | None = None,
        *,
        rule: str | None = None,
        code: str = "en13791",
        region: str | None = None,
        exclusions: Mapping[str, str] | None = None,
        small_regions: Collection[str] | bool = False,
    ) -> list["Assessment"]:
        """Each region's answer, for each way in which it was read. Cores join the survey by place.

        `survey` is None for cores alone. `small_regions` names the regions of 30 m3 or less,
        or is True for all. The other arguments are as for `calibrate`.
        """
        from pulsecrete.structures.assessment.surveys import assess_sheets
        from pulsecrete.structures.codes.registry import task_for
        from pulsecrete.structures.fieldwork import Choices
        from pulsecrete.structures.survey.columns import core_form, survey_form

        choices = Choices(basis, rule, code, region, None, exclusions or {})
        task = task_for(self.task, code)
        shots = None if survey is None else survey_form(task).read_columns(survey)
        drilled = None if cores is None else core_form(task, True).read_columns(cores)
        small = [small_regions] if isinstance(small_regions, str) else small_regions
        return assess_sheets(self.file, shots, drilled, choices, small)

    def design(
        self,
        materials: Any,
        strength: float | str | None = None,
        *,
        strength_class: str | None = None,
        minimise: str | None = None,
        site: "Calibration | None" = None,
        limits: Mapping[str, Any] | None = None,
        air_percent: float | None = None,
        exposure: str | Sequence[str] | None = None,
        exposure_table: str | os.PathLike[str] | None = None,
    ) -> "Design":
        """The mix of the least "cost" or "co2" whose lower bound reaches a strength or a class.

        `materials` is a table or its path. A limit is a value, or a pair with None for an open
        end. The air is 2% unless it is given. `exposure` is such as "XC4,XF1", and
        `exposure_table` replaces their limits. Raises InputError if the limits cannot all hold,
        and OutOfReachError if no mix reaches the target.
        """
        from pulsecrete.plants.design.arguments import design_from

        return design_from(
            self.file,
            self.own_sites(site),
            materials,
            strength,
            strength_class,
            minimise,
            limits,
            air_percent,
            exposure,
            exposure_table,
        )

    def load_site(self, path: str | os.PathLike[str], refit: bool = False) -> "Calibration":
        """Open a SITE.json. One made with another model of this task opens only with `refit`.

        One made with an earlier release of this shipped model is refitted, as `origin_notes` says.
        """
        from pulsecrete.calibrating import open_calibration

        return open_calibration(self.file, path, refit)

    def suggest(self, survey: Any, cores: int = 3, site: Sites = None) -> Ints:
        """The positions of the survey's rows at which to drill, one for each place."""
        from pulsecrete.structures.assessment.drilling import suggest_rows
        from pulsecrete.structures.survey.columns import survey_form

        sheet = survey_form(self.task)._replace(is_strict=False).read_columns(survey)
        found = suggest_rows(self.file, sheet, cores, self.own_sites(site))
        return np.array([row for row, _ in found], dtype=np.int64)

    def own_sites(self, site: Sites) -> list["Calibration"]:
        """None, one or several sites as a list. Raises InputError if one is another model's."""
        if site is None:
            return []
        sites = list(site) if isinstance(site, Sequence) else [site]
        if any(each.file.metadata.checksum != self.metadata.checksum for each in sites):
            raise InputError("This site was calibrated with another model.")
        return sites

    def estimate(self, readings: Readings, sites: Sequence["Calibration"] = ()) -> Estimates:
        """Estimate strengths for rows that are already read."""
        features = readings.features(self.input_names)
        estimates = screen(self.file, readings, features)
        if sites:
            from pulsecrete.calibration.coverage import apply_sites

            apply_sites(sites, readings, features, estimates)
        if EARLY_STRENGTH.name in readings.numbers and EARLY_STRENGTH in self.task.helpers:
            from pulsecrete.plants.early import apply_early_results

            apply_early_results(cast("Sequence[Plant]", sites), readings, features, estimates)
        return estimates

    def plain_reading(self, columns: Any) -> Readings | None:
        """If each input is one number under its own name, which leaves nothing to interpret."""
        is_plain = isinstance(columns, dict) and all(map(_is_plain_number, columns.values()))
        if not is_plain or not _are_enough_inputs(self.task, tuple(columns)):
            return None
        reading = Readings.from_constants(columns)
        self.task.apply_rules(reading)
        return reading

    def _read(self, columns: Any, by_region: bool) -> Readings:
        if not by_region and (reading := self.plain_reading(columns)):
            return reading
        from pulsecrete.sheets.reading.binding import Wanted
        from pulsecrete.sheets.reading.memory import layout_of, read_columns, read_laid_out

        layout = layout_of(columns, Wanted(self.task))
        if not by_region and not may_hold_traverses(layout.bindings):
            return read_laid_out(columns, layout)
        from pulsecrete.structures.survey.row_rules import naming_columns, relate_rows

        readings = read_columns(columns, self.task, naming_columns(self.task, layout.bindings))
        relate_rows(readings)
        return readings

    def explanation(self, readings: Readings, estimates: Estimates) -> Explanation:
        """Explain the uncalibrated estimates of rows that are already read."""
        from pulsecrete.core.shapley import shapley_values

        scored = estimates.scored
        features = self.file.envelope.fill_none(readings.features(self.input_names)[scored])
        background = np.array(self.metadata.background, dtype=float)
        values = np.full((len(scored), len(self.input_names)), np.nan)
        values[scored] = shapley_values(self.file.unguarded, features, background)
        baseline = np.where(scored, self.file.unguarded(background).mean(), np.nan)
        return Explanation(estimates, baseline, dict(zip(self.input_names, values.T, strict=True)))


@lru_cache(maxsize=64)
def _are_enough_inputs(task: Task, names: tuple[str, ...]) -> bool:
    numeric = {column.name for column in task.inputs if column.is_number}
    return numeric.issuperset(names) and not task.missing(names)


def _is_plain_number(value: object) -> bool:
    return isinstance(value, float) or (type(value) is int and value.bit_length() < 64)


def load(model: str | os.PathLike[str], *, threads: int = 1) -> Model:
    """Open a shipped model by name, or a model file by path. Raises ModelFileError."""
    return Model(open_model_file(model, threads))
