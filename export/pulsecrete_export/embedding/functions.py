"""The C functions of a model: its graph, a site's arithmetic, and a velocity from a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnx

from pulsecrete.calibration.api import seal
from pulsecrete.core.api import ModelFile
from pulsecrete_export.c.compiler import Operators, follow
from pulsecrete_export.c.nodes import BOOL, DOUBLE, Helper, Node, argument, constant, sliced
from pulsecrete_export.c.operators import cast, where
from pulsecrete_export.c.precision import lowered
from pulsecrete_export.c.rendering import define_function
from pulsecrete_export.c.scheduling import Schedule
from pulsecrete_export.c.tensors import Tensor, as_array, elements
from pulsecrete_export.c.unit import TranslationUnit
from pulsecrete_export.embedding import anchors
from pulsecrete_export.embedding.answers import (
    ModelOutputs,
    on_site,
    site_in,
    site_length,
    velocity_of,
)
from pulsecrete_export.embedding.tracing import traced
from pulsecrete_export.graph.builder import FEATURES
from pulsecrete_export.graph.nesting import all_nodes
from pulsecrete_export.graph.symbols import Symbol

*_BOUNDS, _NOISE, _FIRST_TERM = map(
    ModelOutputs._fields.index, ("lower_mpa", "upper_mpa", "site_noise", "site_terms")
)
_RUN_MODEL, _AS_TYPED = "RunModel", "AsTyped"
_TREE_OPERATORS = ("TreeEnsembleRegressor", "Loop")  # earlier releases looped over look-ups


class Functions(NamedTuple):
    """Their results are in `precision`."""

    file: ModelFile
    unit: TranslationUnit
    precision: np.dtype

    def define_model(self, graph: onnx.GraphProto) -> None:
        """Its caller says whether it wants the bounds, and whether it wants the site's outputs."""
        features = self._features()
        bounds, for_site = argument("bounds", BOOL), argument("for_site", BOOL)
        outputs = follow(graph, {FEATURES: elements(features)[None]})
        numbers = [number for name in ModelOutputs._fields for number in outputs[name]]
        conditions = dict.fromkeys(_BOUNDS, bounds) | dict.fromkeys(self._for_site, for_site)
        schedule = Schedule(lowered(numbers, self.precision), conditions)
        define_function(self.unit, "run_model", [features, bounds, for_site], schedule)

    def define_site(self, graph: onnx.GraphProto) -> None:
        metadata, arguments = self.file.metadata, [self._features(), self._site()]
        has_trees = any(step.op_type in _TREE_OPERATORS for step in all_nodes(graph.node))

        def answers(rows: Symbol, values: Symbol) -> Sequence[Symbol]:
            site = site_in(values.reshape([-1]), metadata)
            site = site._replace(anchors=anchors.InC(values, metadata))
            if has_trees:
                site = site._replace(shared=site.shared.op(_AS_TYPED))
            return on_site(self.file, rows, site, self._traced_runs)

        sums = anchors.define_sums(self.unit, metadata)
        operators: Operators = {_RUN_MODEL: self._runs, _AS_TYPED: _as_typed, **sums}
        results = lowered(traced(answers, arguments, operators), self.precision)
        define_function(self.unit, "run_on_site", arguments, Schedule(results))

    def define_timing(self) -> None:
        """In double precision, as the velocity is then held against thresholds."""
        timing = argument("timing", DOUBLE, 3)
        velocity = traced(lambda row: [velocity_of(row[:, 0], row[:, 1], row[:, 2])], [timing])
        define_function(self.unit, "run_timing", [timing], Schedule(lowered(velocity, DOUBLE)))

    def _features(self) -> Node:
        return argument(FEATURES, DOUBLE, len(self.file.metadata.inputs))

    def _site(self) -> Node:
        return argument("site", DOUBLE, site_length(self.file.metadata, 0))

    @property
    def _for_site(self) -> range:
        """The positions of the outputs that only a site needs. They are the last."""
        return range(_NOISE, _FIRST_TERM + len(self.file.metadata.site_prior.terms))

    def _traced_runs(self, versions: Sequence[Symbol]) -> list[ModelOutputs]:
        graph, end = versions[0].graph, self._for_site.stop
        tensors = graph.op_with_outputs(len(versions), _RUN_MODEL, *(v.tensor for v in versions))
        runs = [Symbol(graph, tensor) for tensor in tensors]
        return [
            ModelOutputs._make([*(run[:, n] for n in range(_FIRST_TERM)), run[:, _FIRST_TERM:end]])
            for run in runs
        ]

    def _runs(self, *versions: Tensor) -> list[Tensor]:
        """The outputs for each version of the row. A run whose outputs are not read is dropped.

        A site reads its own outputs of the first alone, and the others are mostly the same row.
        """
        rows = self._define_rows(versions)
        runs: dict[Node, Node] = {}
        for row in dict.fromkeys(rows):
            run = self._run(row) if runs else sliced(self._run(row, for_site=True), 0, _NOISE)
            for earlier, known in runs.items():
                run = where(Helper.of("are_same").call(BOOL, row, earlier, row.size), known, run)
            runs[row] = run

        def outputs_for(row: Node) -> Tensor:
            outputs = elements(self._run(row, for_site=True))
            outputs[:_NOISE] = elements(runs[row])
            outputs[_BOUNDS] = elements(self._run(row, bounds=True))[_BOUNDS]
            return np.array([[cast(number, DOUBLE) for number in outputs]])

        return list(map(outputs_for, rows))

    def _define_rows(self, versions: Sequence[Tensor]) -> list[Node]:
        """In a function of their own, whose stack is free again by the time that the model runs."""
        rows = list(map(as_array, versions))
        distinct = dict(zip(rows, versions, strict=True))
        numbers = [number for version in distinct.values() for number in version.flat]
        arguments, size = [self._features(), self._site()], rows[0].size
        define_function(self.unit, "site_rows", arguments, Schedule(lowered(numbers, DOUBLE)))
        joined = Helper("site_rows").call(DOUBLE, *arguments, size=len(numbers))
        return [sliced(joined, list(distinct).index(row) * size, size) for row in rows]

    def _run(self, row: Node, bounds: bool = False, for_site: bool = False) -> Node:
        flags = constant(bounds, BOOL), constant(for_site, BOOL)
        size = self._for_site.stop if for_site else _NOISE
        return Helper("run_model").call(self.precision, row, *flags, size=size)


def _as_typed(shared: Tensor) -> list[Tensor]:
    """A site's values may travel as floats, and a tree may branch between 0.35f and 0.35."""
    helper = Helper.of("as_typed", digits=seal.SIGNIFICANT_DIGITS)
    return [np.array([helper.call(DOUBLE, value) for value in shared])]
