"""The model for phones and browsers: float32 in and out, with the site as an input."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import msgspec
import numpy as np
import onnx

from pulsecrete.calibration.api import seal
from pulsecrete.core.api import Metadata, ModelFile
from pulsecrete_export.embedding import anchors
from pulsecrete_export.embedding.answers import (
    ModelOutputs,
    on_site,
    refused_unless,
    site_in,
    site_length,
)
from pulsecrete_export.graph.builder import FEATURES, FLOAT, INT64, Graph, Output, features_input
from pulsecrete_export.graph.symbols import Symbol
from pulsecrete_export.modelfile.compact import compact_model

SITE = "site"
EMBEDDED_KEY = "pulsecrete_embedded"
SITE_FITS = "site_fits"
_SHIFTS = range(-51, 33)  # of any float32's last digit from the units
_HEAD_BITS = 29  # which leaves a float64 the 24 that seven digits take


def portable_model(file: ModelFile) -> bytes:
    """It wraps the model file's own graph, which still works in float64."""
    graph, metadata = Graph(), file.metadata
    size = site_length(metadata, metadata.layout.anchors)
    features = _as_typed(Symbol(graph, graph.cast(FEATURES)))
    given = Symbol(graph, graph.cast(SITE))
    values = given.op("Pad", np.array([0, size])).op("Slice", np.array([0]), np.array([size]))
    site = site_in(_as_typed(values[: site_length(metadata, 0)]), metadata)
    if site.drift:
        site = site._replace(anchors=anchors.in_onnx(values, metadata))

    has_site = (~(given == 0))[None].any(axis=1)
    fits = _is_sealed(values, given.op("Shape").astype(float), size, metadata)
    run_model = partial(_run_model, graph, compact_model(file))
    answers = refused_unless(fits | ~has_site, on_site(file, features, site, run_model, has_site))

    inputs = features_input(len(metadata.inputs), FLOAT) | {SITE: (FLOAT, ("site_values",))}
    results = answers._asdict() | {SITE_FITS: fits.op("Expand", answers.status.op("Shape"))}
    outputs = {name: Output(graph.cast(x.tensor, FLOAT), FLOAT) for name, x in results.items()}
    model = graph.finish(inputs, outputs)
    facts = {
        "model_checksum": metadata.checksum,
        "task": metadata.task,
        "summary": metadata.summary,
        "inputs": metadata.inputs,
        "data": metadata.data,
        "site_values": size,
    }
    onnx.helper.set_model_props(model, {EMBEDDED_KEY: msgspec.json.encode(facts).decode()})
    return model.SerializeToString()


def _is_sealed(values: Symbol, count: Symbol, size: int, metadata: Metadata) -> Any:
    """`values` has `size` numbers: the `count` that were given, and zeros."""
    start = seal.LENGTHS.start
    covered = values.op("Slice", np.array([start]), np.array([size]))
    positions = Symbol(values.graph, values.graph.op("Range", 0.0, float(size - start), 1.0))
    checksum: Any = np.concatenate(seal.checksum(covered[None], positions))
    has_marks = (values[seal.MARKS] == seal.marks(metadata))[None].all(axis=1)
    has_checksum = (values[seal.CHECKSUM] == checksum)[None].all(axis=1)
    length = values[start]
    is_whole = (length >= site_length(metadata, 0)) & (length <= count) & (count <= size)
    return has_marks & has_checksum & is_whole


def _as_typed(single: Any) -> Any:
    """The short decimal that each float32 stands for.

    As a float32, 0.35 lies just below 0.35. Taken as it is, it would fall outside a range that
    starts there, and down the other branch of a tree that splits there.
    """
    units = [Fraction(10) ** shift for shift in _SHIFTS]
    least_sizes = np.array(units[1:], dtype=float) * 10 ** (seal.SIGNIFICANT_DIGITS - 1)
    is_as_large = np.abs(single).op("Unsqueeze", np.array([-1])) >= least_sizes
    graph = single.graph
    index = graph.cast(is_as_large.astype(float).sum(-1).tensor, INT64)

    def own(by_unit: Sequence[Fraction]) -> Symbol:
        return Symbol(graph, graph.op("Gather", np.array(by_unit, dtype=float), index))

    # float64 holds few powers of ten exactly. A unit's head times the digits is exact, and so
    # the sum is rounded once, as a decimal is when it is read.
    heads = list(map(_head, units))
    tails = [unit - head for unit, head in zip(units, heads, strict=True)]
    digits = np.rint(single * own([1 / unit for unit in units]))
    return digits * own(heads) + digits * own(tails)


def _head(number: Fraction) -> Fraction:
    """Its first bits. It falls short, so that an infinity stays one when the tail is added."""
    step = Fraction(2) ** (math.frexp(number)[1] - _HEAD_BITS)
    return (math.ceil(number / step) - 1) * step


def _run_model(
    graph: Graph, model: onnx.ModelProto, versions: Sequence[Symbol]
) -> list[ModelOutputs]:
    all_rows: Any = np.concatenate(versions)  # type: ignore[arg-type]
    outputs = graph.include(model, all_rows.tensor)
    by_output = [
        graph.op_with_outputs(len(versions), "Split", graph.cast(outputs[name]))
        for name in ModelOutputs._fields
    ]
    return [
        ModelOutputs(*(Symbol(graph, tensor) for tensor in tensors))
        for tensors in zip(*by_output, strict=True)
    ]
