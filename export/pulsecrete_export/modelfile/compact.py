"""A file whose trees were made into large tables also holds its compact form, for devices."""

import base64
import zlib

import onnx

from pulsecrete.core.api import ModelFile

COMPACT_KEY = "pulsecrete_compact"


def packed(content: bytes) -> str:
    """A whole model file, as the text of another's metadata."""
    return base64.b64encode(zlib.compress(content)).decode()


def compact_model(file: ModelFile) -> onnx.ModelProto:
    model = onnx.load_from_string(file.content)
    for entry in model.metadata_props:
        if entry.key == COMPACT_KEY:
            inner = ModelFile(zlib.decompress(base64.b64decode(entry.value)), "its compact form")
            return onnx.load_from_string(inner.content)
    return model
