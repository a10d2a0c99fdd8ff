"""A model file as one C source and its header."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import onnx
from jinja2 import PackageLoader

from pulsecrete import Model, __version__
from pulsecrete.calibration.api import SiteValues
from pulsecrete.core.api import InputError, ModelFile
from pulsecrete_export.c.compiler import CALL, compile_function
from pulsecrete_export.c.unit import TEMPLATES, TranslationUnit
from pulsecrete_export.embedding.answers import (
    Answers,
    ModelOutputs,
    on_site,
    site_marks,
    velocity_of,
)
from pulsecrete_export.embedding.judging import takes_timing
from pulsecrete_export.embedding.notes import BAD_PREFIX
from pulsecrete_export.graph.builder import DOUBLE, FEATURES, Graph, Output, features_input
from pulsecrete_export.graph.symbols import Symbol

_MODEL_FUNCTION = "run_model"
_SCALAR_OUTPUTS = len(ModelOutputs._fields) - 1  # the site terms follow them
_SIGNS = str.maketrans(
    {"+": " plus ", "-": " minus ", "<": " lt ", ">": " gt ", "=": " eq ", "≤": " le ", "≥": " ge "}
)
_OWN_HEADERS = ("features", "float", "math", "stddef", "stdint", "string")  # a prefix may hide one


class CSource(NamedTuple):
    """The two texts, with the bytes of their constants, and of the arrays on the stack."""

    header: str
    code: str
    table_bytes: int
    array_bytes: int


def c_source(model: Model, prefix: str) -> CSource:
    """Each name that the files export starts with `prefix`."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix) or prefix.lower() in _OWN_HEADERS:
        raise InputError(BAD_PREFIX(prefix))
    file, metadata, unit = model.file, model.metadata, TranslationUnit()
    graph = onnx.load_from_string(file.content).graph
    width = _SCALAR_OUTPUTS + len(metadata.site_prior.terms)
    array_bytes = compile_function(unit, _MODEL_FUNCTION, graph, ModelOutputs._fields)
    array_bytes += compile_function(unit, "run_on_site", _site_graph(file, width), Answers._fields)
    if takes_timing(model):
        compile_function(unit, "run_timing", _timing_graph(), ["velocity"])

    names = _identifiers(entry.name for entry in metadata.inputs)
    codes = {
        f"{name} {spelt}": (code, label)
        for name, entry in zip(names, metadata.inputs, strict=True)
        for spelt, (label, code) in zip(
            _disambiguated(entry.categories), entry.categories.items(), strict=True
        )
    }
    facts = {
        "prefix": prefix,
        "PREFIX": prefix.upper(),
        "version": __version__,
        "metadata": metadata,
        "inputs": list(zip(names, metadata.inputs, strict=True)),
        "codes": list(zip(_identifiers(codes), codes.values(), strict=True)),
        "site_values": SiteValues.size(metadata),
        "site_marks": site_marks(file),
        "model_outputs": width,
        "takes_timing": takes_timing(model),
        "definitions": unit.text(),
    }
    header, code = (_TEMPLATES.get_template(f"model.{end}.jinja").render(facts) for end in "hc")
    return CSource(header, code, unit.table_bytes, array_bytes)


def _site_graph(file: ModelFile, width: int) -> onnx.GraphProto:
    graph = Graph()
    run_model = partial(_call_model, width)
    answers = on_site(file, Symbol(graph, FEATURES), Symbol(graph, "site"), run_model)
    site = {"site": (DOUBLE, (SiteValues.size(file.metadata),))}
    outputs = {name: Output(answer.tensor) for name, answer in answers._asdict().items()}
    return graph.finish(features_input(len(file.metadata.inputs)) | site, outputs).graph


def _call_model(width: int, versions: Sequence[Symbol]) -> list[ModelOutputs]:
    calls = [rows.op(CALL, function=_MODEL_FUNCTION, width=width) for rows in versions]
    return [
        ModelOutputs._make(
            [*(call[:, n] for n in range(_SCALAR_OUTPUTS)), call[:, _SCALAR_OUTPUTS:width]]
        )
        for call in calls
    ]


def _timing_graph() -> onnx.GraphProto:
    graph = Graph()
    timing = Symbol(graph, "timing")
    velocity = velocity_of(timing[0], timing[1], timing[2])
    return graph.finish({"timing": (DOUBLE, (3,))}, {"velocity": Output(velocity.tensor)}).graph


def _disambiguated(labels: Collection[str]) -> list[str]:
    """The labels, with signs in words where an identifier would lose all that tells two apart."""
    bare = [_identifiers([label])[0] for label in labels]
    return [
        label.translate(_SIGNS) if bare.count(identifier) > 1 else label
        for label, identifier in zip(labels, bare, strict=True)
    ]


def _identifiers(names: Iterable[str]) -> list[str]:
    """Each name in capitals, digits and underscores, and unlike the others."""
    found: list[str] = []
    for name in names:
        identifier = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_").upper() or "UNNAMED"
        while identifier in found:
            identifier += f"_{len(found)}"
        found.append(identifier)
    return found


def _escaped(text: Any) -> str:
    """Text that stays text in a string or a comment: it can end neither, nor make a trigraph."""
    return "".join(
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\*?' else f"\\{byte:03o}"
        for byte in str(text).encode(errors="replace")
    )


_TEMPLATES = TEMPLATES.overlay(
    loader=PackageLoader("pulsecrete_export.embedding"), keep_trailing_newline=True
)
_TEMPLATES.filters["text"] = _escaped
