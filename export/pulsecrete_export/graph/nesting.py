"""Graphs within graphs: the branches of an If, and the body of a Loop."""

from collections.abc import Iterable, Iterator, Sequence

import onnx

_MOST_COPIED = 2048  # bytes of a constant that several branches each get a copy of


def add_prefix(graph: onnx.GraphProto, prefix: str) -> None:
    """onnx.compose's own misses a branch's references to the tensors around it."""
    for named in (*graph.input, *graph.output, *graph.initializer, *graph.node):
        named.name = named.name and prefix + named.name
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [name and prefix + name for name in names]
        for attribute in node.attribute:
            add_prefix(attribute.g, prefix)


def all_nodes(nodes: Sequence[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    """The nodes, and those in their branches and loops."""
    for node in nodes:
        yield node
        for attribute in node.attribute:
            yield from all_nodes(attribute.g.node)


def needed_nodes(nodes: Sequence[onnx.NodeProto], outputs: Iterable[str]) -> list[onnx.NodeProto]:
    """The nodes that the outputs depend on. onnxruntime would run the others too."""
    needed, kept = set(outputs), []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(name for inner in all_nodes([node]) for name in inner.input)
            kept.append(node)
    return kept[::-1]


def sink_constants(graph: onnx.GraphProto) -> None:
    """Move constants into the branches that read them. An If passes on the others on each run."""
    branches = [each.g for node in graph.node for each in node.attribute if each.g.node]
    read = [{name for node in all_nodes(each.node) for name in node.input} for each in branches]
    read_here = {name for node in graph.node for name in node.input}
    for position, constant in reversed(list(enumerate(graph.initializer))):
        name = constant.name
        readers = [branch for branch, names in zip(branches, read, strict=True) if name in names]
        if name not in read_here and (len(readers) == 1 or constant.ByteSize() <= _MOST_COPIED):
            for branch in readers:
                branch.initializer.append(constant)
            del graph.initializer[position]
    for branch in branches:
        sink_constants(branch)
