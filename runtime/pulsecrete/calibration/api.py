"""The names of this layer that the other packages may use."""

from pulsecrete.calibration.arithmetic import DriftingCurve, calibrated
from pulsecrete.calibration.base import Calibration
from pulsecrete.calibration.device_values import FitValues, SiteValues, marks, packed_root
from pulsecrete.calibration.drift import (
    COORDINATES,
    coordinates_of,
    drift_variances,
    drifting,
    nearness,
)
from pulsecrete.calibration.notes import Refitted
from pulsecrete.calibration.observations import Observations
from pulsecrete.calibration.posterior import Updater
from pulsecrete.calibration.process import Process
