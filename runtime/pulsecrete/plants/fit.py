"""The fit of a model of mixes to a plant's batches."""

from collections.abc import Iterator

import numpy as np

from pulsecrete.calibration.drift import coordinates_of
from pulsecrete.calibration.fit import Fit
from pulsecrete.calibration.observations import Observations
from pulsecrete.calibration.posterior import Updater
from pulsecrete.calibration.process import Process
from pulsecrete.calibration.reach import Reach
from pulsecrete.core.arrays import Floats
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.plants.notes import UnlikeTheBatches

_OWN_TAIL = 0.04  # a little under 5%, as the next batches differ from past ones more than those do
_LEAST_OWN_Z = 1.0
_PRIOR_BATCHES = 100  # what other plants' tails are worth


class PlantFit(Fit):
    """It answers on the basis of the plant's own `strengths`.

    `shape_factor` takes the model's strengths to that basis.
    """

    def __init__(
        self,
        file: ModelFile,
        features: Floats,
        strengths: Floats,
        batches: Groups,
        shape_factor: float,
    ) -> None:
        prior, layout = file.metadata.site_prior, file.metadata.layout
        self.features, self.strengths = features, strengths
        self._shape_factor = shape_factor
        estimate, terms, noise = file.site_outputs(features)
        self._estimate = estimate * shape_factor
        coordinates = coordinates_of(layout.coordinates, file.envelope.names, features)
        residuals = np.log(strengths / self._estimate)
        results = Observations(terms, coordinates, residuals, noise, estimate, batches)
        self.process = Process(prior, layout, results)
        mean = self.process.posterior.mean.copy()
        mean[0] += np.log(shape_factor)  # the first site term is 1
        self.posterior = self.process.posterior._replace(mean=mean)
        self._left_out, self._deviations = self.process.left_out()
        scores = (residuals - self._left_out) / self._deviations
        self.quantiles = _blended(Updater(prior).quantiles(batches.count), scores, batches)
        # A plant's batches stand for its other mixes too, so no input is checked.
        inputs = file.envelope.inputs
        self.reach = Reach((), inputs, features, estimate, shape_factor, UnlikeTheBatches)

    def left_out(self) -> Iterator[tuple[float, float]]:
        """Each result's estimate from the other batches, and the deviation of its logarithm."""
        estimates = self._estimate * np.exp(self._left_out)
        return zip(estimates.tolist(), self._deviations.tolist(), strict=True)


def _blended(usual: tuple[float, float], scores: Floats, batches: Groups) -> tuple[float, float]:
    """The bounds' multipliers: other plants' at first, and then more and more the plant's own."""
    low, high = np.quantile(scores, (_OWN_TAIL, 1 - _OWN_TAIL))
    own = np.array([min(low, -_LEAST_OWN_Z), max(high, _LEAST_OWN_Z)])
    weight = max(batches.count - 1 / _OWN_TAIL, 0)  # fewer batches have no such tail to show
    lower, upper = (weight * own + _PRIOR_BATCHES * np.array(usual)) / (weight + _PRIOR_BATCHES)
    return float(lower), float(upper)
