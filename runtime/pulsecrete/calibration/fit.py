"""A model's correction, as fitted to one choice of the results' inputs."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from pulsecrete.calibration.device_values import NO_EDGE, FitValues, packed_root
from pulsecrete.calibration.posterior import Posterior, Updater
from pulsecrete.calibration.reach import Reach
from pulsecrete.calibration.results import at_trained_ages
from pulsecrete.calibration.vouching import Widening
from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.tasks.indirect import REBOUND_TEST, IndirectTest


class Fit(ABC):
    """What correcting an estimate needs, whether it was fitted to cores or to batches."""

    posterior: Posterior
    quantiles: tuple[float, float]
    reach: Reach
    own_terms = slice(None)  # the site terms of the rows that it is for

    @abstractmethod
    def left_out(self) -> Iterator[tuple[float, float]]:
        """Each result's estimate from the others, and the deviation of its logarithm."""

    def values(self, inputs: list[str]) -> FitValues:
        """For the arithmetic, on a model of these inputs."""
        mean, covariance, noise_ratio = self.posterior
        (low, high), (lower_z, upper_z) = self.reach.edges(inputs), self.quantiles
        own = self.own_terms
        root = packed_root(covariance[own, own])
        return FitValues(low, high, lower_z, upper_z, noise_ratio, mean[own], root)


class LinearFit(Fit):
    """`features` and `strengths` are the cores'. Each group of `results` counts as one.

    It is for rows with the given `tests`, and reaches only as far as the cores that have the first
    of them do in the `checked` inputs. The other cores tell only of the site's level.
    """

    def __init__(
        self,
        file: ModelFile,
        checked: Collection[str],
        features: Floats,
        strengths: Floats,
        results: Groups,
        tests: Sequence[IndirectTest],
        widening: Widening | None = None,
    ) -> None:
        self.tests, self.features = tests, features
        is_rebound_alone = list(tests) == [REBOUND_TEST]
        self.prior = file.metadata.site_prior.for_rows(is_rebound_alone)
        if widening:
            self.prior = widening.of(self.prior)
        self.own_terms = self.prior.own_terms(is_rebound_alone)
        self._estimate, terms, noise = file.site_outputs(at_trained_ages(file, features))
        self._result_of_core = results.of_row
        one_each = results.last_row(np.ones(len(features), dtype=bool))
        residuals = np.log(results.mean(strengths) / self._estimate[one_each])
        self._results = terms[one_each], residuals, noise[one_each]
        self._updater = Updater(self.prior)
        self.posterior = self._updater.update(*self._results)
        self.has_test: Flags = terms[:, self.own_terms.start] > 0  # by core, from its constant term
        self.own_results = one_each[self.has_test[one_each]]  # one core for each
        self.quantiles = self._updater.quantiles(len(self.own_results), REBOUND_TEST in tests)
        spanned = self.has_test if self.has_test.any() else slice(None)
        inputs = file.envelope.inputs
        self.reach = Reach(checked, inputs, features[spanned], self._estimate[spanned])

    def values(self, inputs: list[str]) -> FitValues:
        """If no core has the test, no row is within reach."""
        values = super().values(inputs)
        if self.has_test.any():
            return values
        return values._replace(low=np.full_like(values.low, NO_EDGE))

    def left_out(self) -> Iterator[tuple[float, float]]:
        terms, _, noise = self._results
        others = self._updater.leave_one_out(*self._results)
        for estimate, result in zip(self._estimate, self._result_of_core, strict=True):
            posterior = others[result]
            deviation = posterior.deviation(terms[[result]], noise[[result]])[0]
            yield float(estimate * np.exp(terms[result] @ posterior.mean)), float(deviation)
