"""Graphs within graphs: the branches of an If, and the body of a Loop."""

from collections.abc import Iterator, Sequence

import onnx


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


def sink_constants(graph: onnx.GraphProto) -> None:
    """Move into a branch each constant that only it reads. An If passes on the others each run."""
    branches = [each.g for node in graph.node for each in node.attribute if each.g.node]
    read = [{name for node in all_nodes(each.node) for name in node.input} for each in branches]
    read_here = {name for node in graph.node for name in node.input}
    for position in reversed(range(len(graph.initializer))):
        name = graph.initializer[position].name
        readers = [branch for branch, names in zip(branches, read, strict=True) if name in names]
        if len(readers) == 1 and name not in read_here:
            readers[0].initializer.append(graph.initializer.pop(position))
    for branch in branches:
        sink_constants(branch)
