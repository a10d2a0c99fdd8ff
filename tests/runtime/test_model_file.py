import re

import onnx
import pytest

import pulsecrete
from pulsecrete.core.modelfile.file import seal
from pulsecrete.core.modelfile.shipped import model_path

CONTENT = model_path("upv-convgru").read_bytes()


def with_wrong_probe():
    model = onnx.load_from_string(CONTENT)
    entry = model.metadata_props[0]
    entry.value = re.sub(r'"strength_mpa":[\d.]+', '"strength_mpa":1.0', entry.value)
    return seal(model.SerializeToString())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a Pulsecrete model"),
        (CONTENT[: len(CONTENT) // 3], "cut short"),
        (CONTENT[:-20], "checksum"),
        (CONTENT[:900] + bytes([CONTENT[900] ^ 1]) + CONTENT[901:], "checksum"),
        (re.sub(rb'"format_version":\d', b'"format_version":9', CONTENT), "Upgrade"),
        (with_wrong_probe(), "stored answers"),
    ],
    ids=["empty", "head only", "tail lost", "one bit", "newer", "wrong probe"],
)
def test_a_bad_file_is_not_used(content, words, tmp_path):
    (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(pulsecrete.ModelFileError, match=words):
        pulsecrete.load(tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("field", "start"),
    [
        (b'"covariance":[[', b"1,"),
        (b'"covariance":[[', b"-"),
        (b'"cores":[', b"1,"),
        (b'"background":[[', b"1,"),
        (b'"features":[', b"1,"),
    ],
)
def test_sealed_metadata_that_does_not_fit_together(field, start, tmp_path):
    model = onnx.load_from_string(CONTENT)
    entry = model.metadata_props[0]
    entry.value = entry.value.encode().replace(field, field + start, 1)
    (tmp_path / "model.onnx").write_bytes(seal(model.SerializeToString()))
    with pytest.raises(pulsecrete.ModelFileError):
        pulsecrete.load(tmp_path / "model.onnx").calibrate(
            {"velocity_m_s": 4200, "measured_mpa": 30}, "cube"
        )
