"""The range checks, inside the graph, so that callers in any language get them."""

import numpy as np

from pulsecrete.modelfile.envelope import EXTRAPOLATED, REFUSED, Envelope
from pulsecrete.modelfile.metadata import Bounds, Input
from pulsecrete_export.graph.builder import Graph
from pulsecrete_export.graph.staircases import Staircase, add_staircases
from pulsecrete_export.graph.trees import Values

# The columns that `check_rows` gives. A flag for each unknown input with a deviation follows.
NAN_IF_REFUSED, USUAL_VARIANCE, EXTRAPOLATION_VARIANCE, FIRST_FLAG = range(4)
# Added to the deviation of log strength, in quadrature, for an input at its refusal limit.
# No data lies out there to fit it to.
EXTRAPOLATION_SD = 0.25
_EXTRAPOLATION_STEPS = 32
_REFUSE: Values = {NAN_IF_REFUSED: np.nan}


def fill_none(graph: Graph, envelope: Envelope, features: str) -> str:
    """Zero in the empty cells that mean "none"."""
    fill = np.array([0.0 if entry.empty == "none" else np.nan for entry in envelope.inputs])
    if np.isnan(fill).all():
        return features
    return graph.op("Where", graph.op("IsNaN", features), fill, features)


def check_rows(graph: Graph, envelope: Envelope, bounds: Bounds, filled: str) -> str:
    """What each row's inputs say of its estimate, in float32."""
    every_row = Staircase(0, [], [{USUAL_VARIANCE: bounds.base_sd**2}])
    edges = np.vstack([envelope.edges(EXTRAPOLATED), envelope.edges(REFUSED)]).T.tolist()
    flags = np.flatnonzero(bounds.unknown_sd).tolist()

    def if_empty(column: int, entry: Input) -> Values:
        if column in flags:
            flag = FIRST_FLAG + flags.index(column)
            return {USUAL_VARIANCE: bounds.unknown_sd[column] ** 2, flag: 1.0}
        return _REFUSE if entry.empty == "required" else {}

    staircases = [every_row]
    for column, entry in enumerate(envelope.inputs):
        codes = sorted(entry.categories.values())
        staircase = _known_codes(column, codes) if codes else _ranges(column, *edges[column])
        staircases.append(staircase._replace(if_empty=if_empty(column, entry)))
    for column in range(len(envelope.inputs), len(envelope.checks)):
        staircases.append(_ranges(column, *edges[column])._replace(if_empty={}))
    checked = _with_derived(graph, envelope, filled)
    return add_staircases(graph, checked, staircases, FIRST_FLAG + len(flags))


def _with_derived(graph: Graph, envelope: Envelope, filled: str) -> str:
    if not envelope.derived:
        return filled
    sums = np.column_stack([envelope.weights(derived.sum_of) for derived in envelope.derived])
    divisors = np.column_stack(
        [envelope.weights(derived.divided_by) for derived in envelope.derived]
    )
    one_for_plain_sums = np.where(divisors.any(axis=0), 0.0, 1.0)
    divisor = graph.op("Add", graph.op("MatMul", filled, divisors), one_for_plain_sums)
    derived_values = graph.op("Div", graph.op("MatMul", filled, sums), divisor)
    return graph.op("Concat", filled, derived_values, axis=1)


def _ranges(column: int, low: float, high: float, lowest: float, highest: float) -> Staircase:
    """The variance grows with the square of the way from the training range to the limit."""
    shares = np.linspace(0, 1, _EXTRAPOLATION_STEPS + 1)[1:]
    growing: list[Values] = [{EXTRAPOLATION_VARIANCE: (EXTRAPOLATION_SD * s) ** 2} for s in shares]
    below = np.nextafter(np.linspace(lowest, low, _EXTRAPOLATION_STEPS + 1), -np.inf)
    above = np.linspace(high, highest, _EXTRAPOLATION_STEPS + 1)
    steps = [_REFUSE, *growing[::-1], {}, *growing, _REFUSE]
    return Staircase(column, [*below, *above], steps, usual=_EXTRAPOLATION_STEPS + 1)


def _known_codes(column: int, codes: list[int]) -> Staircase:
    edges: list[float] = []
    steps = [_REFUSE]
    for code in codes:  # each gets a step that holds this one value, and a refusal above it
        edges += [np.nextafter(code, -np.inf), code]
        steps += [{}, _REFUSE]
    return Staircase(column, edges, steps)
