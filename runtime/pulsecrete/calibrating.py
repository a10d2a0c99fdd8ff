"""The one place that tells a site from a plant: a model of mixes calibrates to a plant."""

import os

from pulsecrete.calibration.base import Calibration
from pulsecrete.core.errors import InputError
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.specimens import DEFAULT_RULE
from pulsecrete.core.tasks import Task
from pulsecrete.plants.batch_sheets import batch_form, read_batches
from pulsecrete.plants.plant import Plant
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.rows import Sheet
from pulsecrete.structures.fieldwork import Choices, fit_site
from pulsecrete.structures.site import Site
from pulsecrete.structures.survey.columns import core_form
from pulsecrete.structures.survey.notes import NO_INDIRECT_TEST


def results_form(task: Task, has_survey: bool) -> Form:
    """What the sheet of cores, or of batches, may hold."""
    return batch_form(task) if task.has_mix_amounts else core_form(task, has_survey)


def calibrate_sheets(
    file: ModelFile, results: Sheet, survey: Sheet | None, choices: Choices
) -> Calibration:
    if not file.task.has_mix_amounts:
        return fit_site(file, results, survey, choices)
    if survey or choices.exclusions or choices.transmission:
        raise InputError(NO_INDIRECT_TEST())
    rule = choices.rule or DEFAULT_RULE
    return Plant(file, read_batches(results, choices.basis, rule, choices.region))


def open_calibration(file: ModelFile, path: str | os.PathLike[str], refit: bool) -> Calibration:
    return (Plant if file.task.has_mix_amounts else Site).load(file, path, refit)
