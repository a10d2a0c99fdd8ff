"""The names of this layer that the other packages may use."""

from pulsecrete.calibration import seal
from pulsecrete.calibration.arithmetic import (
    AnchorSums,
    DriftingCurve,
    anchor_sums,
    calibrated,
    within_ages,
)
from pulsecrete.calibration.base import Calibration
from pulsecrete.calibration.covariance import (
    Observations,
    ResultCovariance,
    hyperparameters,
    with_hyperparameters,
)
from pulsecrete.calibration.device_values import (
    AnchorValues,
    FitValues,
    SiteValues,
    anchor_widths,
    new_layout,
    packed_root,
)
from pulsecrete.calibration.drift import coordinates_of
from pulsecrete.calibration.notes import REFITTED
from pulsecrete.calibration.posterior import Updater, noise_grid
from pulsecrete.calibration.process import Process
from pulsecrete.calibration.results import refuse_likely_loads
