"""What each output of a run's model file must be, by the original libraries and numpy."""

import numpy as np

from pulsecrete.calibration.api import Updater
from pulsecrete.core.api import OUTSIDE_LIMITS, Floats, SitePrior
from pulsecrete_export.modelfile import guard
from pulsecrete_export.modelfile.outputs import scatter
from pulsecrete_export.verification.candidate import Candidate
from pulsecrete_export.verification.verdict import STATUS, Pairs
from pulsecrete_train.estimators.abilities import site_terms_of
from pulsecrete_train.runfolder.run import Run
from pulsecrete_train.uncertainty.fitting import term_matrix

_VERSION_1_STEPS = 32
_CORE_ERRORS = np.array([0.1, -0.05, 0.2])  # made up, in log strength
_CALIBRATED = ("calibrated strength_mpa", "calibrated lower_mpa", "calibrated upper_mpa")


def every_output(
    run: Run, candidate: Candidate, features: Floats, strength: Floats, found: dict[str, Floats]
) -> Pairs:
    """The expected outputs beside those `found`. The site's are judged by what they give."""
    envelope, refused = run.record.envelope, np.isnan(strength)
    filled = envelope.fill_none(features)
    # From the file's own strength, which is judged first: near zero, bounds magnify its last digit.
    own = found["strength_mpa"]
    with np.errstate(all="ignore"):
        beyond = _extrapolation_variance(run, filled, candidate.format_version)
        lower, upper, noise = scatter(run, filled, own, beyond)
        own_terms = site_terms_of(run.estimator, filled, np.log(own))
        terms = term_matrix(own_terms, filled, run.record.bounds, run.record.site_prior)
        expected = _calibrated(run.record.site_prior, own, terms, noise)
        exported = _calibrated(candidate.site_prior, own, found["site_terms"], found["site_noise"])
    return {
        "strength_mpa": (strength, own),
        "unguarded_mpa": (strength, np.where(refused, np.nan, found["unguarded_mpa"])),
        STATUS: (np.where(refused, OUTSIDE_LIMITS, envelope.status(features)), found[STATUS]),
        "lower_mpa": (lower, found["lower_mpa"]),
        "upper_mpa": (upper, found["upper_mpa"]),
        **dict(zip(_CALIBRATED, zip(expected, exported, strict=True), strict=True)),
    }


def _extrapolation_variance(run: Run, filled: Floats, format_version: int | None) -> Floats:
    envelope = run.record.envelope
    if format_version != 1:
        return guard.extrapolation_variance(envelope, filled)
    excess, room = guard.past_the_range(envelope, filled)
    share = excess.T / room
    # The margin keeps a value that lies on a step's edge in the step below.
    steps = np.ceil(share * _VERSION_1_STEPS * (1 - 1e-12))
    return np.sum((guard.EXTRAPOLATION_SD * steps / _VERSION_1_STEPS) ** 2, axis=1)


def _calibrated(
    prior: SitePrior, strength: Floats, terms: Floats, noise: Floats
) -> tuple[Floats, Floats, Floats]:
    """The estimates and their bounds, on a site with cores at the first rows that are scored."""
    usable = np.isfinite(strength + terms.sum(axis=1)) & (noise > 0)
    cores = np.flatnonzero(usable)[: len(_CORE_ERRORS)]
    updater = Updater(prior)
    posterior = updater.update(terms[cores], _CORE_ERRORS[: len(cores)], noise[cores])
    strength = strength * np.exp(terms @ posterior.mean)
    deviation = posterior.deviation(terms, noise)
    lower, upper = (strength * np.exp(z * deviation) for z in updater.quantiles(len(cores)))
    return strength, lower, upper
