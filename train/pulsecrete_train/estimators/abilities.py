"""An estimator's optional methods, and the default for each."""

from typing import Any, NamedTuple

from sklearn.base import BaseEstimator

from pulsecrete.core.api import Envelope
from pulsecrete_train.data.envelopes import seen_envelope
from pulsecrete_train.data.samples import Samples

SLOPE_KEPT = 0.2  # the least share of a monotone slope that a site keeps


class SiteTerm(NamedTuple):
    """What a site may weigh differently from the model. Terms of one name are one curve.

    The site's own coefficient stays between `lowest` and `highest`, to keep the model monotone.
    """

    name: str
    values: Any
    lowest: float | None = None
    highest: float | None = None


def site_terms_of(estimator: BaseEstimator, features: Any, log_estimate: Any) -> list[SiteTerm]:
    """The estimator's own `site_terms(features)`, or else the estimate itself.

    The arguments are numpy arrays, or the export's symbols.
    """
    if hasattr(estimator, "adjusted_site_terms"):
        return estimator.adjusted_site_terms(features, log_estimate)
    if hasattr(estimator, "site_terms"):
        return estimator.site_terms(features)
    return [SiteTerm("log estimate", log_estimate, lowest=SLOPE_KEPT - 1)]


def takes_rebound_alone(estimator: BaseEstimator) -> bool:
    """Whether it estimates rows with no velocity. If so, it has `rebound_alone_terms(features)`."""
    return getattr(estimator, "takes_rebound_alone", False)


def envelope_of(estimator: BaseEstimator, samples: Samples) -> Envelope:
    """The estimator's own `envelope(samples)`, or else the usual margin around the samples."""
    if hasattr(estimator, "envelope"):
        return estimator.envelope(samples)
    return seen_envelope(samples)
