"""Ways to make a table, to read it, and to score it."""

import csv
import io
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest

import pulsecrete
from pulsecrete.commands.main import main
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.tasks.upv import UPV
from pulsecrete.sheets.reading.reader import ReadOptions, open_table


@pytest.fixture
def save(tmp_path):
    """Save text, bytes, or a list of rows as a workbook."""

    def save(content, merged=()):
        if isinstance(content, Path):
            return content
        path = tmp_path / ("table.xlsx" if isinstance(content, list) else "table.csv")
        if isinstance(content, list):
            workbook = openpyxl.Workbook()
            for row in content:
                workbook.active.append(row)
            for cells in merged:
                workbook.active.merge_cells(cells)
            workbook.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Read a table: its numbers by column, with None for an empty cell, and its problems."""

    def read(content, task=UPV, **options):
        table = open_table(save(content), task.columns, ReadOptions(**options))
        lines, cells, readings = next(table.blocks(table.layout(task), None))
        return SimpleNamespace(
            header=table.header,
            lines=list(lines),
            cells=[list(column) for column in cells],
            problems={lines[row]: VOICE.joined(why) for row, why in readings.problems().items()},
            cautions={lines[row]: VOICE.joined(why) for row, why in readings.cautions.items()},
            **{
                name: [None if value != value else round(value, 4) for value in values.tolist()]
                for name, values in readings.numbers.items()
            },
        )

    return read


@pytest.fixture
def shipped():
    """The path of a shipped model for a task."""

    def shipped(task):
        return sorted((Path(pulsecrete.__file__).parent / "models").glob(f"{task}*.onnx"))[0]

    return shipped


@pytest.fixture
def predict(capsys, shipped):
    """Run `pulsecrete predict` with a model for the task."""

    def predict(task, *arguments):
        status = main(["predict", str(shipped(task)), *map(str, arguments)])
        out, err = capsys.readouterr()
        rows = list(csv.DictReader(io.StringIO(out, newline="")))
        strengths = [row.get("strength_mpa") for row in rows]
        return SimpleNamespace(status=status, out=out, err=err, rows=rows, strengths=strengths)

    return predict
