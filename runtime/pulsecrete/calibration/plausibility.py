"""Stop results that are far too high to be strengths, as loads in kN are."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.calibration.notes import FAR_ABOVE_ESTIMATES
from pulsecrete.calibration.results import Result
from pulsecrete.core.errors import InputError
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.readings import Readings

# No study in the public tables has a median past 2.1. The load on a 75 mm core gives 4.4.
MOST_OVER_ESTIMATE = 3.0
MOST_OVER_UPPER_BOUND = 2.0  # of slow concrete the model knows little, and its bounds say so


def refuse_implausible(file: ModelFile, results: Sequence[Result]) -> None:
    """By their median, as a single outlier is flagged and kept. Weak results are never stopped."""
    readings = Readings.from_rows([result.reading for result in results])
    found = file.run(readings.features(file.envelope.names))
    known = ~np.isnan(found.strength_mpa)
    if not known.any():
        return
    measured = np.array([result.measured_mpa for result in results])[known]
    estimates, upper = found.strength_mpa[known], found.upper_mpa[known]
    highest = np.maximum(MOST_OVER_ESTIMATE * estimates, MOST_OVER_UPPER_BOUND * upper)
    if np.median(measured / highest) > 1:
        ratio = np.median(measured / estimates)
        raise InputError(FAR_ABOVE_ESTIMATES(float(np.median(measured)), float(ratio)))
