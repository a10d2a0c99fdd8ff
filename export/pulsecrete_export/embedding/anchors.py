"""A plant's anchors on a device. They end its site values, and their number differs by plant.

C walks over them one at a time, which needs little stack. ONNX pads them to the most there may be.
"""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.calibration.api import (
    AnchorSums,
    AnchorValues,
    SiteValues,
    anchor_sums,
    anchor_widths,
    seal,
)
from pulsecrete.core.api import Metadata
from pulsecrete_export.c.compiler import Operators
from pulsecrete_export.c.nodes import DOUBLE, Helper, argument
from pulsecrete_export.c.precision import lowered
from pulsecrete_export.c.rendering import define_function
from pulsecrete_export.c.scheduling import Schedule
from pulsecrete_export.c.tensors import Tensor, as_array, elements
from pulsecrete_export.c.unit import TranslationUnit
from pulsecrete_export.embedding.answers import site_length
from pulsecrete_export.embedding.templating import TEMPLATES
from pulsecrete_export.embedding.tracing import traced
from pulsecrete_export.graph.builder import INT64
from pulsecrete_export.graph.symbols import Symbol

_SLOPES, _COVARIANCES = "slopes", "covariances"


def in_onnx(values: Symbol, metadata: Metadata) -> AnchorValues:
    """`values` has zeros after the plant's own, and such an anchor adds nothing to any sum."""
    count, width = metadata.layout.anchors, sum(anchor_widths(metadata))
    edges = np.array([site_length(metadata, n) for n in range(count + 1)], dtype=float)[:, None]
    # Worked out in the graph, as a table of all the positions would be most of the file.
    positions: Any = Symbol(values.graph, values.graph.constant(edges[:-1])) + np.arange(width)
    is_stored = positions < edges[1:]
    indices: Any = np.where(is_stored, positions, 0)
    stored: Any = values.op("Gather", indices.op("Cast", to=INT64))
    return _split(np.where(is_stored, stored, 0), metadata)


class InC(NamedTuple):
    """It stands for the anchors in `SiteValues`."""

    site: Symbol
    metadata: Metadata


@anchor_sums.register(InC)
class _SumsInC:
    """As `AnchorSums`, by the functions that `define_sums` writes."""

    def __init__(self, anchors: InC, coordinates: Any) -> None:
        self._site, self._coordinates = anchors.site, coordinates
        self._widths = anchor_widths(anchors.metadata)

    def slopes(self) -> Symbol:
        return self._coordinates.op(_SLOPES, self._site)

    def overlap_and_explained(self, drifting_terms: Any) -> tuple[Symbol, Symbol]:
        row: Any = np.concatenate([self._coordinates, drifting_terms], axis=1)
        sums, terms = row.op(_COVARIANCES, self._site), self._widths.overlap
        explained = sums[:, terms : terms + self._widths.explained]
        return sums[:, :terms], (explained @ explained.T)[:, 0]


def define_sums(unit: TranslationUnit, metadata: Metadata) -> Operators:
    """Each function adds up some parts of the anchors, by a weight that the runtime gives each."""
    if not metadata.layout.anchors:
        return {}
    widths = anchor_widths(metadata)
    first_term = widths.coordinates + widths.weights
    first_overlap = first_term + widths.terms

    def slope_weight(row: Symbol, anchor: Symbol) -> list[Symbol]:
        return [AnchorSums(_split(anchor, metadata), row[:, : widths.coordinates]).slope_weights()]

    def covariance(row: Symbol, anchor: Symbol) -> list[Symbol]:
        sums = AnchorSums(_split(anchor, metadata), row[:, : widths.coordinates])
        return [sums.covariances(row[:, widths.coordinates : widths.coordinates + widths.terms])]

    define = partial(_define_sum, unit, metadata)
    return {
        _SLOPES: define(_SLOPES, slope_weight, range(first_term, first_overlap)),
        _COVARIANCES: define(_COVARIANCES, covariance, range(first_overlap, sum(widths))),
    }


def _define_sum(
    unit: TranslationUnit, metadata: Metadata, name: str, weight: Callable[..., Any], columns: range
) -> Callable[[Tensor, Tensor], list[Tensor]]:
    """In double precision, as large weights of both signs cancel."""
    widths = anchor_widths(metadata)
    row = argument("row", DOUBLE, widths.coordinates + widths.terms)
    anchor = argument("anchor", DOUBLE, sum(widths))
    schedule = Schedule(lowered(traced(weight, [row, anchor]), DOUBLE))
    define_function(unit, f"weight_for_{name}", [row, anchor], schedule)
    text = TEMPLATES.get_template("anchor_sum.c.jinja").render(
        name=name,
        columns=columns,
        length_at=seal.LENGTHS.start,
        start=site_length(metadata, 0),
        first_width=SiteValues.size(metadata, 1) - SiteValues.size(metadata),
        widest=sum(widths),
    )
    unit.define(f"sum_{name}", text)
    call = partial(Helper(f"sum_{name}").call, DOUBLE, size=len(columns))
    return lambda row, site: [elements(call(as_array(row), as_array(site)))[None]]


def _split(rows: Any, metadata: Metadata) -> AnchorValues:
    edges = accumulate(anchor_widths(metadata), initial=0)
    return AnchorValues._make(rows[:, start:stop] for start, stop in pairwise(edges))
