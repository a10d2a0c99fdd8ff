"""vectors.csv, and the file of the same columns that a device prints."""

import csv
import io
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pulsecrete import Model
from pulsecrete.calibration.api import Calibration, seal
from pulsecrete.core.api import CheckFailedError, Floats, InputError, Note, cols, sizes
from pulsecrete.sheets.api import header_with
from pulsecrete_export.embedding import notes
from pulsecrete_export.embedding.judging import (
    ANSWERS,
    DEVICE_TOLERANCE_MPA,
    STATUS_CODES,
    columns_of,
    compare,
    device_verdict,
    runtime_answers,
    takes_timing,
)
from pulsecrete_export.embedding.vectors import hard_rows
from pulsecrete_export.verification.verdict import STATUS, Verification


@dataclass(frozen=True)
class Judgement:
    verdict: Verification
    cautions: list[Note]


def vectors_text(model: Model) -> str:
    """The hard rows, with categories as codes, and their answers without a site."""
    rows = hard_rows(model.file)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header_with(model.input_names, ANSWERS))
    for row in np.hstack([rows, runtime_answers(model, columns_of(model, rows))]):
        writer.writerow("" if np.isnan(x) else f"{x:.{seal.SIGNIFICANT_DIGITS}g}" for x in row)
    return text.getvalue()


def verify_results(
    model: Model,
    path: str | os.PathLike[str],
    site: Calibration | None = None,
    tolerance: float = DEVICE_TOLERANCE_MPA,
) -> Judgement:
    """Judge a device's answers. With no input beside them, they are for vectors.csv, in order.

    Raises CheckFailedError if the device left out some of that file's rows.
    """
    name, vectors = os.fspath(path), hard_rows(model.file)
    try:
        columns, found = _read(model, sizes.read_file(Path(path), sizes.TABLE_BYTES))
    except InputError as error:
        raise error.within(name) from error
    if not columns:
        if len(found) != len(vectors):
            raise CheckFailedError(notes.ANSWERS_UNCOUNTED(len(found), len(vectors)), name)
        columns = columns_of(model, vectors)

    empty = np.full(len(found), np.nan)
    features = np.column_stack([columns.get(column, empty) for column in model.input_names])
    if takes_timing(model):
        features = features[np.isnan(columns.get(cols.TIME.name, empty))]  # no vector has a time
    # Rows are compared as text, in which one NaN equals another.
    wanted, given = set(map(repr, vectors.tolist())), list(map(repr, features.tolist()))
    missing = len(wanted.difference(given))
    # The two sets of rows mostly overlap, so the device was sent the vectors.
    are_vectors = 2 * (len(wanted) - missing) > min(len(wanted), len(given))
    expected = runtime_answers(model, columns, site)
    kind = "with the site" if site else "without a site"
    verdict = device_verdict([compare(kind, columns, expected, found, tolerance)], tolerance)
    if verdict.passed and are_vectors and missing:
        raise CheckFailedError(notes.VECTORS_MISSING(missing, len(vectors)), name)
    if verdict.passed and np.isnan(expected[:, 0]).all():
        raise CheckFailedError(notes.NOTHING_SCORED(), name)
    return Judgement(verdict, [] if are_vectors else [notes.NOT_THE_VECTORS(len(found))])


def _read(model: Model, content: bytes) -> tuple[dict[str, Floats], Floats]:
    """The inputs that are there, by name, and rows x ANSWERS."""
    (first_line, header), *rows = _lines(content, model.input_names[0])
    if missing := [name for name in ANSWERS if name not in header]:
        raise InputError(notes.BAD_RESULTS(first_line, f"lacks the columns {', '.join(missing)}"))
    if not rows:
        raise CheckFailedError(notes.NO_RESULTS())
    for line, cells in rows:
        if len(cells) != len(header):
            raise InputError(notes.BAD_RESULTS(line, f"has {len(cells)} cells, not {len(header)}"))

    def column(at: int, words: dict[str, int]) -> Floats:
        return np.array([_number(cells[at], words, line) for line, cells in rows], dtype=float)

    # An input may have an answer's name. It then comes first, or has the prefix of vectors.csv.
    positions = {heading: at for at, heading in enumerate(header)}
    answers = [column(positions[name], STATUS_CODES if name == STATUS else {}) for name in ANSWERS]
    of_answers = {positions[name] for name in ANSWERS}
    others = {heading: at for at, heading in enumerate(header) if at not in of_answers}
    headings = header_with(model.input_names, ANSWERS)
    columns = {
        entry.name: column(others[name], entry.categories)
        for heading, entry in zip(headings, model.metadata.inputs, strict=False)
        for name in (heading, entry.name)
        if name in others
    }
    if takes_timing(model):
        timing = (cols.PATH.name, cols.TIME.name, cols.ZERO_OFFSET.name)
        columns |= {name: column(others[name], {}) for name in timing if name in others}
    return columns, np.column_stack(answers)


def _lines(content: bytes, first_input: str) -> list[tuple[int, list[str]]]:
    """The header and then each row, with the number of its line."""

    def is_comment(line: str) -> bool:
        return line.lstrip().startswith("#") and not line.startswith(f"{first_input},")

    # A comment is no CSV: a quotation mark in a site's name would take in the lines after it.
    text = io.StringIO(content.decode("utf-8-sig", errors="replace"), newline="")
    reader = csv.reader("" if is_comment(line) else line for line in text)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(notes.BAD_RESULTS(reader.line_num, f"is no CSV ({error})")) from error
    kept = [(line, cells) for line, cells in lines if cells not in ([], [""])]
    if not kept:
        raise CheckFailedError(notes.NO_RESULTS())
    return kept


def _number(cell: str, words: dict[str, int], line: int) -> float:
    try:
        return words[cell] if cell in words else float(cell or "nan") + 0.0
    except ValueError:
        raise InputError(
            notes.BAD_RESULTS(line, f"holds {cell[:40]!r}, which is no number")
        ) from None
