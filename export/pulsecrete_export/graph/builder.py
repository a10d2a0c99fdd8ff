"""Build an ONNX graph a node at a time."""

import copy
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from pulsecrete_export.graph.nesting import add_prefix, all_nodes, needed_nodes, sink_constants

# Fixed, so that a newer onnx package does not write files that a field device refuses.
IR_VERSION = 8
OPSETS = {"": 17, "ai.onnx.ml": 3}
FEATURES = "features"
FEW_ROWS = 16
DOUBLE, FLOAT = TensorProto.DOUBLE, TensorProto.FLOAT
INT32, INT64, BOOL = TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL


# An input's element type and shape. A name in the shape stands for any length.
GraphInput = tuple[int, tuple[int | str, ...]]


def features_input(width: int, element: int = DOUBLE) -> dict[str, GraphInput]:
    return {FEATURES: (element, ("rows", width))}


class Output(NamedTuple):
    """A tensor that the model gives, with its element type and its shape after the rows."""

    tensor: str
    element: int = DOUBLE
    shape: tuple[int, ...] = ()


class Part(NamedTuple):
    """A forest or a network that is fed by `tensor`, and the plain way to add it to a graph."""

    model: Any
    tensor: str
    width: int  # the tensor's columns
    plain: Callable[[], str]


BuildBranch = Callable[[], list[str]]  # adds nodes, and returns the tensors that they give
# Adds a quicker form of the part and returns its output, or None if it does not apply.
SpeedPass = Callable[["Graph", Part], str | None]


class Graph:
    """Nodes and constants. Asking twice for the same one gives the same tensor."""

    def __init__(self, passes: Sequence[SpeedPass] = ()) -> None:
        self._passes = passes
        self.passes_used: set[SpeedPass] = set()
        self.stages: dict[str, str] = {}  # a pipeline's step -> the tensor that it gives
        self.complete: set[str] = set()  # tensors that have a gap only in a row that is refused
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[tuple[Any, ...], TensorProto] = {}
        self._known: dict[tuple[Any, ...], list[str]] = {}
        self._names = (f"t{number}" for number in count())

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        key = (array.dtype.str, array.shape, array.tobytes())
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, next(self._names))
        return self._constants[key].name

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node with one output. An input that is no tensor's name becomes a constant."""
        return self.op_with_outputs(1, kind, *inputs, domain=domain, **attributes)[0]

    def op_with_outputs(self, outputs: int, kind: str, *inputs: Any, **options: Any) -> list[str]:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        return self._add(helper.make_node(kind, [], [""] * outputs, **options), names)

    def cast(self, tensor: str, to: int = DOUBLE) -> str:
        return self.op("Cast", tensor, to=to)

    def origin(self, tensor: str) -> tuple[str, list[Any]]:
        """The operator that gives a tensor, and its inputs, with each constant as its value."""
        node = next(node for node in self._nodes if tensor in node.output)
        values = {c.name: numpy_helper.to_array(c) for c in self._constants.values()}
        return node.op_type, [values.get(name, name) for name in node.input]

    def part(self, part: Part) -> str:
        """Add the part by the first speed pass that takes it, or else plainly."""
        for speed_pass in self._passes:
            if output := speed_pass(self, part):
                self.passes_used.add(speed_pass)
                return output
        return part.plain()

    def splice(self, model: onnx.ModelProto, tensor: str) -> str:
        """Copy in a converter's one-input model, fed by `tensor`, and return its output."""
        names = {"": "", model.graph.input[0].name: tensor}
        names |= {c.name: self.constant(numpy_helper.to_array(c)) for c in model.graph.initializer}
        is_double = model.graph.input[0].type.tensor_type.elem_type == DOUBLE
        for node in model.graph.node:
            # onnxruntime 1.20 fuses MatMul with its neighbours into an op that lacks float64.
            if is_double and node.op_type == "MatMul":
                node.op_type = "Gemm"
            outputs = self._add(node, [names[name] for name in node.input])
            names.update(zip(node.output, outputs, strict=True))
        return names[model.graph.output[0].name]

    def has_few_rows(self) -> str:
        """Whether the model is run on FEW_ROWS at most, so that its time goes by its nodes."""
        rows = self.op("Shape", FEATURES, end=1)
        # No rows take the general way, as onnxruntime's GRU aborts on an empty tensor.
        return self.op("And", self.op("Less", rows, np.int64(FEW_ROWS + 1)), self.cast(rows, BOOL))

    def if_else(
        self, condition: str, special: Callable[[], str], general: Callable[[], str], kind: int
    ) -> str:
        """An If node, with a fast path where the condition holds. Both branches must agree."""
        return self.if_else_all(condition, lambda: [special()], lambda: [general()], [kind])[0]

    def if_else_all(
        self, condition: str, special: BuildBranch, general: BuildBranch, kinds: Sequence[int]
    ) -> list[str]:
        """The same, for branches that give several tensors."""
        return self.op_with_outputs(
            len(kinds),
            "If",
            condition,
            then_branch=self._nested(special, [], kinds),
            else_branch=self._nested(general, [], kinds),
        )

    def in_chunks(self, tensor: str, rows: int, work: Callable[[str], str]) -> str:
        """`work` on so many of the tensor's rows at a time. It gives one float64 per row."""
        total = self.op("Shape", tensor, end=1)
        rounded_up = self.op("Add", total, np.int64(rows - 1))
        chunks = self.op("Squeeze", self.op("Div", rounded_up, np.int64(rows)))
        last = self.op("Sub", total, np.int64(1))

        def body(turn: str, going: str) -> list[str]:
            # The last chunk is padded with copies of the last row.
            wanted = self.op("Add", self.op("Mul", turn, np.int64(rows)), np.arange(rows))
            chunk = self.op("Gather", tensor, self.op("Min", wanted, last))
            return [self.op("Identity", going), work(chunk)]

        loop_body = self._nested(body, [INT64, BOOL], [BOOL, DOUBLE])
        results = self.op("Loop", chunks, np.True_, body=loop_body)
        column = self.op("Reshape", results, np.array([-1, 1]))
        return self.op("Slice", column, np.array([0]), total)

    def include(self, model: onnx.ModelProto, features: str) -> dict[str, str]:
        """Copy in a finished model as it is, fed by `features`, and return its outputs by name."""
        prefix = f"{next(self._names)}_"
        included = copy.deepcopy(model.graph)
        add_prefix(included, prefix)
        self._nodes += [
            helper.make_node("Identity", [features], [prefix + FEATURES]),
            *included.node,
        ]
        self._constants |= {(constant.name,): constant for constant in included.initializer}
        return {output.name: prefix + output.name for output in model.graph.output}

    def finish(
        self, inputs: Mapping[str, GraphInput], outputs: Mapping[str, Output]
    ) -> onnx.ModelProto:
        """The model, with only the nodes that the outputs need. Add nothing after it."""
        # An output takes over its tensor's name, as a copy would cost a node.
        made = {name for node in self._nodes for name in node.output}
        names = {output.tensor: name for name, output in outputs.items() if output.tensor in made}
        for node in all_nodes(self._nodes):
            for ports in (node.input, node.output):
                ports[:] = [names.get(port, port) for port in ports]
        self.stages = {stage: names.get(tensor, tensor) for stage, tensor in self.stages.items()}
        renames = [
            helper.make_node("Identity", [names.get(output.tensor, output.tensor)], [name])
            for name, output in outputs.items()
            if name not in names.values()
        ]
        nodes = needed_nodes([*self._nodes, *renames], outputs)
        needed = {name for node in all_nodes(nodes) for name in node.input}
        graph = helper.make_graph(
            nodes,
            "pulsecrete",
            [helper.make_tensor_value_info(name, *port) for name, port in inputs.items()],
            [
                helper.make_tensor_value_info(name, output.element, ["rows", *output.shape])
                for name, output in outputs.items()
            ],
            [constant for constant in self._constants.values() if constant.name in needed],
        )
        sink_constants(graph)
        return helper.make_model(
            graph,
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid(*entry) for entry in OPSETS.items()],
            producer_name="pulsecrete",
        )

    def _nested(
        self, build: Callable[..., list[str]], inputs: Sequence[int], outputs: Sequence[int]
    ) -> onnx.GraphProto:
        """A branch or loop body, with scalar inputs. It may use any tensor that exists by now."""
        outer = self._nodes, self._known
        self._nodes, self._known = [], dict(self._known)
        ports = [helper.make_tensor_value_info(next(self._names), kind, []) for kind in inputs]
        results = build(*(port.name for port in ports))
        ends = [
            helper.make_tensor_value_info(name, kind, None)
            for name, kind in zip(results, outputs, strict=True)
        ]
        nodes = needed_nodes(self._nodes, results)
        nested = helper.make_graph(nodes, next(self._names), ports, ends)
        self._nodes, self._known = outer
        return nested

    def _add(self, template: onnx.NodeProto, inputs: list[str]) -> list[str]:
        attributes = sorted(template.attribute, key=lambda attribute: attribute.name)
        key = (template.op_type, *inputs, *(a.SerializeToString() for a in attributes))
        if key not in self._known:
            outputs = [next(self._names) for _ in template.output]
            # onnxruntime 1.20 names fused nodes after their parts, and refuses two of one name.
            node = helper.make_node(
                template.op_type, inputs, outputs, outputs[0], domain=template.domain
            )
            node.attribute.extend(attributes)
            self._nodes.append(node)
            self._known[key] = outputs
        return self._known[key]
