"""What the tests of embedded models share."""

import csv
from functools import cache

import numpy as np

import pulsecrete
from pulsecrete.core.modelfile.session import open_session
from pulsecrete_export import embed
from pulsecrete_export.embedding.answers import Answers
from pulsecrete_export.embedding.native import NativeModel, find_compiler

COMPILER = find_compiler()
CORES = {
    "velocity_m_s": [4100, 4300, 4500],
    "age_days": 90,
    "water_cement_ratio": [0.45, 0.5, None],
    "measured_mpa": [27.5, 31.0, 38.2],
}
CODES = {"screening": 0, "calibrated": 0, "extrapolated": 1, "refused": 2}


@cache
def folder_of(name, root):
    """A shipped model's folder, written once."""
    embed(pulsecrete.load(name), root / f"embedded-{name}")
    return root / f"embedded-{name}"


@cache
def compiled(name, root):
    inputs = len(pulsecrete.load(name).input_names)
    return NativeModel(folder_of(name, root) / "pulsecrete.c", inputs, COMPILER, ["-O1"])


def run_portable(folder, rows, values=(), outputs=Answers._fields):
    feed = {"features": np.array(rows, np.float32), "site": np.array(values, np.float32)}
    return np.column_stack(_portable_session(folder).run(outputs, feed))


@cache
def _portable_session(folder):
    return open_session((folder / "model.onnx").read_bytes(), "model.onnx")


def predicted(model, rows, site=None):
    """Rows x strength, bounds, status and cores, by the way that a user of Python goes."""
    columns = {}
    for entry, values in zip(model.metadata.inputs, np.transpose(rows), strict=True):
        labels = {code: label for label, code in entry.categories.items()}
        columns[entry.name] = [labels.get(x, "") for x in values] if labels else values
    found = model.predict(columns, site)
    status = [CODES[word] for word in found.status]
    return np.column_stack(
        [found.strength_mpa, found.lower_mpa, found.upper_mpa, status, found.cores]
    )


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path
