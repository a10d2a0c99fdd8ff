"""What a site's cores teach a model, given one choice of their inputs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pulsecrete.calibration.device_values import FitValues, packed_root
from pulsecrete.calibration.posterior import Posterior, Updater
from pulsecrete.calibration.reach import Reach
from pulsecrete.core.arrays import Floats
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.tasks import Task


class _Results(NamedTuple):
    """What the update learns from."""

    terms: Floats
    residuals: Floats
    noise: Floats


class Learnt:
    """What correcting an estimate needs, whether cores or a plant's batches taught it."""

    posterior: Posterior
    quantiles: tuple[float, float]
    reach: Reach

    def values(self, inputs: list[str]) -> FitValues:
        """For the arithmetic, on a model of these inputs."""
        mean, covariance, noise_ratio = self.posterior
        (low, high), (lower_z, upper_z) = self.reach.edges(inputs), self.quantiles
        return FitValues(low, high, lower_z, upper_z, noise_ratio, mean, packed_root(covariance))


class Fit(Learnt):
    """`features` and `strengths` are the cores'. Each group of `results` counts as one."""

    def __init__(
        self,
        file: ModelFile,
        task: Task,
        features: Floats,
        strengths: Floats,
        results: Groups,
        with_rebound: bool,
    ) -> None:
        self._estimate, terms, noise = file.site_outputs(features)
        self._result_of_core = results.of_row
        one_each = results.last_row(np.ones(len(features), dtype=bool))
        residuals = np.log(results.mean(strengths) / self._estimate[one_each])
        self._results = _Results(terms[one_each], residuals, noise[one_each])
        self._updater = Updater(file.metadata.site_prior)
        self.posterior = self._updater.update(*self._results)
        self.quantiles = self._updater.quantiles(results.count, with_rebound)
        self.reach = Reach(task, file.envelope.inputs, features, self._estimate)

    def left_out(self) -> Iterator[tuple[float, float]]:
        """Each core's estimate from the other results, and the deviation of its logarithm."""
        terms, _, noise = self._results
        others = self._updater.leave_one_out(*self._results)
        for estimate, result in zip(self._estimate, self._result_of_core, strict=True):
            posterior = others[result]
            deviation = posterior.deviation(terms[[result]], noise[[result]])[0]
            yield float(estimate * np.exp(terms[result] @ posterior.mean)), float(deviation)
