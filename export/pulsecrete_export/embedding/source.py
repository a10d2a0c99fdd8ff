"""A model file as one C source, its header and a CMakeLists.txt."""

import re
from typing import Literal, NamedTuple

from pulsecrete import Model, __version__
from pulsecrete.calibration.api import seal
from pulsecrete.core.api import InputError, Metadata
from pulsecrete_export.c.nodes import DOUBLE, SINGLE
from pulsecrete_export.c.unit import TranslationUnit, c_type
from pulsecrete_export.embedding.answers import Answers, site_length
from pulsecrete_export.embedding.functions import Functions
from pulsecrete_export.embedding.judging import takes_timing
from pulsecrete_export.embedding.notes import BAD_PREFIX
from pulsecrete_export.embedding.templating import TEMPLATES, disambiguated, identifiers
from pulsecrete_export.modelfile.compact import compact_model

Precision = Literal["single", "double"]
_OWN_HEADERS = ("features", "float", "math", "stddef", "stdint", "string")  # a prefix may hide one


class CSource(NamedTuple):
    """The three texts, and the bytes of the code's constant tables."""

    header: str
    code: str
    cmake: str
    table_bytes: int


def c_source(model: Model, prefix: str, precision: Precision = "single") -> CSource:
    """Each name that the files export starts with `prefix`."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix) or prefix.lower() in _OWN_HEADERS:
        raise InputError(BAD_PREFIX(prefix))
    metadata, unit = model.metadata, TranslationUnit()
    functions = Functions(model.file, unit, SINGLE if precision == "single" else DOUBLE)
    graph = compact_model(model.file).graph
    functions.define_model(graph)
    functions.define_site(graph)
    if takes_timing(model):
        functions.define_timing()

    names = identifiers(metadata.input_names)
    facts = {
        "prefix": prefix,
        "PREFIX": prefix.upper(),
        "version": __version__,
        "metadata": metadata,
        "inputs": list(zip(names, metadata.inputs, strict=True)),
        "codes": _category_codes(names, metadata),
        "seal": seal,
        "marks": seal.marks(metadata),
        "fewest_site_values": site_length(metadata, 0),
        "most_site_values": site_length(metadata, metadata.layout.anchors),
        "answers": Answers._fields,
        "kind": c_type(functions.precision),
        "not_a_number": unit.helper("not_a_number", "double"),
        "takes_timing": takes_timing(model),
        "definitions": unit.text(),
    }
    templates = ("model.h.jinja", "model.c.jinja", "CMakeLists.txt.jinja")
    header, code, cmake = (TEMPLATES.get_template(name).render(facts) for name in templates)
    return CSource(header, code, cmake, unit.table_bytes)


def _category_codes(names: list[str], metadata: Metadata) -> list[tuple[str, int, str]]:
    """Each with its identifier before it, and its label after it."""
    codes = {
        f"{name} {spelt}": (code, label)
        for name, entry in zip(names, metadata.inputs, strict=True)
        for spelt, (label, code) in zip(
            disambiguated(entry.categories), entry.categories.items(), strict=True
        )
    }
    return [(name, *code) for name, code in zip(identifiers(codes), codes.values(), strict=True)]
