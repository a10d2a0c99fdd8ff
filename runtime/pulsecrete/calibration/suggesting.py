"""Choose the cores that leave the model least uncertain."""

import numpy as np

from pulsecrete.calibration.base import Calibration
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.tasks.pulse import VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND

_EXCHANGE_ROUNDS = 3
_MOST_CANDIDATES = 2000


def choose_rows(
    file: ModelFile, features: Floats, candidates: Ints, count: int, site: Calibration | None
) -> list[int]:
    """`count` of the candidate rows, which would share one calibration, in their order."""
    if not len(candidates):
        return []
    candidates = _hammered_if_most_are(file, features, candidates, count)
    if len(candidates) > _MOST_CANDIDATES:
        by_strength = candidates[np.argsort(file.unguarded(features)[candidates], kind="stable")]
        spread = np.linspace(0, len(candidates) - 1, max(_MOST_CANDIDATES, count)).astype(np.int64)
        candidates = np.unique(by_strength[spread])
    covariance, rows = np.array(file.metadata.site_prior.covariance), features[candidates]
    if site:
        covariance, rows = site.covariance, site.mask_inputs(rows)
    _, terms, noise = file.site_outputs(rows)
    return sorted(candidates[most_informative(terms, noise, covariance, count)].tolist())


def _hammered_if_most_are(file: ModelFile, features: Floats, candidates: Ints, count: int) -> Ints:
    """A calibration sets rebound numbers aside unless most of its cores have one.

    Places with only a velocity stay if they are most of those that have one.
    """
    names = file.envelope.names
    if REBOUND.name not in names or VELOCITY.name not in names:
        return candidates
    has_velocity, has_rebound = (
        ~np.isnan(features[candidates, names.index(test.name)]) for test in (VELOCITY, REBOUND)
    )
    most_are = (has_velocity & has_rebound).sum() >= has_velocity.sum() / 2
    return candidates[has_rebound] if most_are and has_rebound.sum() >= count else candidates


def most_informative(terms: Floats, noise: Floats, covariance: Floats, count: int) -> list[int]:
    """The rows whose cores leave the least variance over all rows, by greedy exchange."""
    # einsum keeps to one thread. On a busy computer, `@` spends 0.1 s waiting for a second.
    moments = np.einsum("ij,ik->jk", terms, terms) / len(terms)
    variances = noise**2
    precision = np.linalg.inv(covariance)

    def best_beside(others: list[int]) -> int:
        left = np.linalg.inv(precision + terms[others].T / variances[others] @ terms[others])
        reach = np.einsum("ij,jk->ik", terms, left)
        gain = np.einsum("ij,ij->i", np.einsum("ij,jk->ik", reach, moments), reach)
        gain /= variances + np.einsum("ij,ij->i", reach, terms)
        gain[others] = -np.inf
        return int(gain.argmax())

    chosen: list[int] = []
    while len(chosen) < min(count, len(terms)):
        chosen.append(best_beside(chosen))
    for _ in range(_EXCHANGE_ROUNDS * len(chosen)):
        chosen = [*chosen[1:], best_beside(chosen[1:])]
    return chosen
