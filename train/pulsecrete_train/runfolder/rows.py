"""A run's training rows, each with its held-out estimate: the content of rows.json."""

from pathlib import Path

import msgspec
import numpy as np

from pulsecrete.core.api import Floats, task_named
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.runfolder.record import RunRecord


class _Rows(msgspec.Struct):
    """By column. None is an empty cell."""

    inputs: dict[str, list[float | None]]
    measured_mpa: list[float]
    held_out_mpa: list[float]
    study: list[str]
    specimen: list[str]


def write_rows(samples: Samples, held_out: Floats, path: Path) -> None:
    rows = _Rows(
        inputs=dict(zip(samples.names, samples.features.T.tolist(), strict=True)),
        measured_mpa=samples.measured.tolist(),
        held_out_mpa=held_out.tolist(),
        study=samples.study.tolist(),
        specimen=samples.specimen.tolist(),
    )
    path.write_bytes(msgspec.json.encode(rows))


def read_rows(path: Path, record: RunRecord) -> tuple[Samples, Floats]:
    """The samples, and their held-out estimates."""
    rows = msgspec.json.decode(path.read_bytes(), type=_Rows)
    names = record.envelope.names
    task = task_named(record.task, record.envelope.categories)
    columns = {column.name: column for column in task.inputs}
    samples = Samples(
        task=task,
        inputs=tuple(columns[name] for name in names),
        features=np.column_stack([np.array(rows.inputs[name], dtype=float) for name in names]),
        measured=np.array(rows.measured_mpa),
        study=np.array(rows.study, dtype=object),
        specimen=np.array(rows.specimen, dtype=object),
        basis=record.data.basis,
        credits=record.data.credits,
        simulated=record.data.simulated,
    )
    if samples.fingerprint() != record.data.fingerprint:
        raise ValueError("its rows do not match their fingerprint")
    return samples, np.array(rows.held_out_mpa)
