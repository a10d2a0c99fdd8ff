"""Build an ONNX graph a node at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# Fixed, so that a newer onnx package does not write files that a field device refuses.
IR_VERSION = 8
OPSETS = {"": 17, "ai.onnx.ml": 3}
FEATURES = "features"
DOUBLE, FLOAT, INT64 = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.INT64


class Graph:
    """Nodes and constants. Asking twice for the same one gives the same tensor."""

    def __init__(self) -> None:
        self.stages: dict[str, str] = {}  # a pipeline's step -> the tensor that it gives
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._known: dict[tuple[Any, ...], list[str]] = {}

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        key = (array.dtype.str, array.shape, array.tobytes())
        if key not in self._known:
            self._known[key] = [f"c{len(self._constants)}"]
            self._constants.append(numpy_helper.from_array(array, self._known[key][0]))
        return self._known[key][0]

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node with one output. An input that is no tensor's name becomes a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        return self._add(helper.make_node(kind, [], [""], domain=domain, **attributes), names)[0]

    def cast(self, tensor: str, to: int = DOUBLE) -> str:
        return self.op("Cast", tensor, to=to)

    def splice(self, model: onnx.ModelProto, tensor: str) -> str:
        """Copy in a converter's one-input model, fed by `tensor`, and return its output."""
        names = {"": "", model.graph.input[0].name: tensor}
        names |= {c.name: self.constant(numpy_helper.to_array(c)) for c in model.graph.initializer}
        for node in model.graph.node:
            outputs = self._add(node, [names[name] for name in node.input])
            names.update(zip(node.output, outputs, strict=True))
        return names[model.graph.output[0].name]

    def finish(
        self, width: int, outputs: dict[str, tuple[str, int, Sequence[int]]]
    ) -> onnx.ModelProto:
        """The model. Each output is its tensor, its element type, and its shape after the rows."""
        renames = [helper.make_node("Identity", [o[0]], [name]) for name, o in outputs.items()]
        needed, nodes = set(outputs), list[onnx.NodeProto]()
        for node in reversed([*self._nodes, *renames]):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        nodes.reverse()
        graph = helper.make_graph(
            nodes,
            "pulsecrete",
            [helper.make_tensor_value_info(FEATURES, DOUBLE, ["rows", width])],
            [
                helper.make_tensor_value_info(name, kind, ["rows", *shape])
                for name, (_, kind, shape) in outputs.items()
            ],
            [constant for constant in self._constants if constant.name in needed],
        )
        return helper.make_model(
            graph,
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid(*entry) for entry in OPSETS.items()],
            producer_name="pulsecrete",
        )

    def _add(self, template: onnx.NodeProto, inputs: list[str]) -> list[str]:
        attributes = sorted(template.attribute, key=lambda attribute: attribute.name)
        key = (template.op_type, *inputs, *(a.SerializeToString() for a in attributes))
        if key not in self._known:
            outputs = [f"t{len(self._nodes)}_{index}" for index in range(len(template.output))]
            node = helper.make_node(template.op_type, inputs, outputs, domain=template.domain)
            node.attribute.extend(attributes)
            self._nodes.append(node)
            self._known[key] = outputs
        return self._known[key]
