"""A model's correction, as fitted to one choice of the results' inputs."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator

import numpy as np

from pulsecrete.calibration.device_values import FitValues, packed_root
from pulsecrete.calibration.posterior import Posterior, Updater
from pulsecrete.calibration.reach import Reach
from pulsecrete.core.arrays import Floats
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile


class Fit(ABC):
    """What correcting an estimate needs, whether it was fitted to cores or to batches."""

    posterior: Posterior
    quantiles: tuple[float, float]
    reach: Reach

    @abstractmethod
    def left_out(self) -> Iterator[tuple[float, float]]:
        """Each result's estimate from the others, and the deviation of its logarithm."""

    def values(self, inputs: list[str]) -> FitValues:
        """For the arithmetic, on a model of these inputs."""
        mean, covariance, noise_ratio = self.posterior
        (low, high), (lower_z, upper_z) = self.reach.edges(inputs), self.quantiles
        return FitValues(low, high, lower_z, upper_z, noise_ratio, mean, packed_root(covariance))


class LinearFit(Fit):
    """`features` and `strengths` are the cores'. Each group of `results` counts as one.

    The calibration reaches only as far as the cores do in the `checked` inputs.
    """

    def __init__(
        self,
        file: ModelFile,
        checked: Collection[str],
        features: Floats,
        strengths: Floats,
        results: Groups,
        with_rebound: bool,
    ) -> None:
        self._estimate, terms, noise = file.site_outputs(features)
        self._result_of_core = results.of_row
        one_each = results.last_row(np.ones(len(features), dtype=bool))
        residuals = np.log(results.mean(strengths) / self._estimate[one_each])
        self._results = terms[one_each], residuals, noise[one_each]
        self._updater = Updater(file.metadata.site_prior)
        self.posterior = self._updater.update(*self._results)
        self.quantiles = self._updater.quantiles(results.count, with_rebound)
        self.reach = Reach(checked, file.envelope.inputs, features, self._estimate)

    def left_out(self) -> Iterator[tuple[float, float]]:
        terms, _, noise = self._results
        others = self._updater.leave_one_out(*self._results)
        for estimate, result in zip(self._estimate, self._result_of_core, strict=True):
            posterior = others[result]
            deviation = posterior.deviation(terms[[result]], noise[[result]])[0]
            yield float(estimate * np.exp(terms[result] @ posterior.mean)), float(deviation)
