"""The range check, which the export traces into the graph so that callers in any language get it.

Each function takes numpy arrays, or the export's symbols.
"""

from typing import Any

import numpy as np

from pulsecrete.core.api import OUTSIDE_LIMITS, OUTSIDE_RANGE, Envelope

# Added to the deviation of log strength, in quadrature, for an input at its refusal limit.
# No data lies out there to fit it to.
EXTRAPOLATION_SD = 0.25


def extrapolation_variance(envelope: Envelope, filled: Any) -> Any:
    """For each row: 0 inside the training range, more towards the limits, and NaN past them."""
    excess, room = past_the_range(envelope, filled)
    return (EXTRAPOLATION_SD / room) ** 2 @ (excess * excess)


def is_accepted(envelope: Envelope, filled: Any, estimate: Any) -> Any:
    """Which rows get a strength."""
    accepted = (estimate > 0) & (extrapolation_variance(envelope, filled) >= 0)
    if envelope.required_any:
        accepted = accepted & ~envelope.lacks_required_any(filled)
    if any(entry.categories for entry in envelope.inputs):
        accepted = accepted & _has_known_codes(envelope, filled)
    return accepted


def past_the_range(envelope: Envelope, filled: Any) -> tuple[Any, Any]:
    """How far each row lies past each edge of the range, and each edge's distance from its limit.

    The first is edges x rows, with NaN past a limit.
    """
    # Values and low edges are negated, so that one comparison serves both edges.
    signs = np.kron([[-1], [1]], np.eye(len(envelope.checks)))
    edges, limits = (
        envelope.edges(level) * [[-1], [1]] for level in (OUTSIDE_RANGE, OUTSIDE_LIMITS)
    )
    edges, limits = edges.reshape(-1, 1), limits.reshape(-1, 1)

    values = signs @ _checked_values(envelope, filled)
    excess = np.where(values <= limits, np.maximum(values, edges) - edges, np.nan)
    return excess, np.where(limits > edges, limits - edges, 1.0).ravel()


def _checked_values(envelope: Envelope, filled: Any) -> Any:
    """Checks x rows: the inputs, then the derived values. An unknown one is inside its range."""
    values = filled.T
    if envelope.derived:
        sums = np.array([envelope.weights(each.sum_of) for each in envelope.derived])
        divisors = np.array([envelope.weights(each.divided_by) for each in envelope.derived])
        one_for_plain_sums = np.where(divisors.any(axis=1, keepdims=True), 0.0, 1.0)
        values = np.vstack([values, (sums @ values) / (divisors @ values + one_for_plain_sums)])
    if not any(entry.empty == "unknown" for entry in envelope.inputs):
        return values
    is_required = [getattr(check, "empty", "") == "required" for check in envelope.checks]
    stand_ins = np.where(is_required, np.nan, [check.range[0] for check in envelope.checks])
    return np.where(np.isnan(values), stand_ins[:, None], values)


def _has_known_codes(envelope: Envelope, filled: Any) -> Any:
    by_column = [entry.categories.values() for entry in envelope.inputs]
    columns = [column for column, codes in enumerate(by_column) for _ in codes]
    codes = np.array([[code] for codes in by_column for code in codes])
    matches = _checked_values(envelope, filled)[columns] == codes
    return np.ones(len(codes)) @ matches.astype(float) == len(set(columns))
