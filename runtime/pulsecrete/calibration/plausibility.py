"""Stop results that are far too high to be strengths, as loads in kN are."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.calibration.notes import FarAboveEstimates
from pulsecrete.errors import InputError
from pulsecrete.modelfile.file import ModelFile
from pulsecrete.survey.cores import Core
from pulsecrete.tasks.readings import Readings

# No study in the public tables has a median past 2.1. The load on a 75 mm core gives 4.4.
MOST_OVER_ESTIMATE = 3.0


def refuse_implausible(file: ModelFile, cores: Sequence[Core]) -> None:
    """By their median, as a single outlier is flagged and kept. Weak results are never stopped."""
    readings = Readings.from_rows([core.reading for core in cores])
    estimates = file.unguarded(file.envelope.fill_none(readings.features(file.envelope.names)))
    measured = np.array([core.measured_mpa for core in cores])
    known = estimates > 0
    if not known.any():
        return
    ratio = float(np.median(measured[known] / estimates[known]))
    if ratio > MOST_OVER_ESTIMATE:
        raise InputError(FarAboveEstimates(float(np.median(measured)), ratio))
