"""The shipped models, and those of earlier releases, whose sites and records go on with today's."""

import os
from pathlib import Path

from pulsecrete.core import sizes
from pulsecrete.core.errors import ModelFileError
from pulsecrete.core.modelfile.file import ModelFile

SHIPPED_FOLDER = Path(__file__).parents[2] / "models"
SHIPPED = ("upv", "rac", "upv-convgru", "rac-stack")

# Name by checksum. When a released model is rebuilt, its old checksum goes here.
RELEASED = {
    "c687e2747ad80f9f2f615ea48705becc1785ebb4585ca4a2963723459e9b0bec": "upv",
    "3173e158adf6d1ce761cd0510acda5d03f4bf5d50aef6da3a5a949deb1ee772a": "upv",
    "a829f83f798263344e4af1206d2c9f3e242ad59455fe2f6af00212fed6d48824": "rac",
    "0ca5e72d6a4c73616444d020fe476dd1382b357121f23640937e32ba5e737be9": "upv-convgru",
    "81f878ee4aa23d83a87cfe4d13ff449a420552bf568acbe1c52cddceb0d594f7": "rac-stack",
    "546197d7f32c36fda966dc99b37aa3055fffdc8db06a9fa2b6a1f25397fa6141": "rac",
    "5f33daa9d9442ca7353b1c3bb57552097d84c9f4e2088427a5f9ab3588cbcb6d": "rac-stack",
}


def open_model_file(model: str | os.PathLike[str], threads: int = 1) -> ModelFile:
    path = model_path(model)
    if not path.is_file() or path.suffix.lower() in (".csv", ".xlsx"):  # MODEL was left out
        raise ModelFileError(
            f"There is no model {os.fspath(model)!r}. Name one of {', '.join(SHIPPED)}, "
            "or the path of an exported .onnx file."
        )
    return ModelFile(sizes.read_file(path, sizes.MODEL_BYTES), os.fspath(model), threads)


def model_path(model: str | os.PathLike[str]) -> Path:
    """The file that a shipped name or a path stands for."""
    return SHIPPED_FOLDER / f"{model}.onnx" if model in SHIPPED else Path(model)


def succeeds(file: ModelFile, checksum: str) -> bool:
    """Whether the file is the shipped model that took the place of a released one."""
    if checksum not in RELEASED or checksum == file.metadata.checksum:
        return False
    return model_path(RELEASED[checksum]).read_bytes() == file.content
