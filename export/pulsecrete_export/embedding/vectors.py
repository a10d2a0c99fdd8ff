"""Rows on which a device is most likely to differ from the runtime, found from the model alone.

They are the same on every call. Each number has few digits, so that it survives a float32, a
serial line and a spreadsheet.
"""

import numpy as np

from pulsecrete.calibration.api import seal
from pulsecrete.core.api import OUTSIDE_LIMITS, Floats, ModelFile

_ROWS_PER_KIND = 48
_LEAST_JUMP_MPA = 0.02
_HALVINGS = 30


def hard_rows(file: ModelFile, per_kind: int = _ROWS_PER_KIND) -> Floats:
    """Usual rows, with and without gaps; then rows at each edge, and on both sides of jumps."""
    random = np.random.default_rng(0)
    usual = _usual_rows(file, random, per_kind)
    optional = [entry.empty != "required" for entry in file.envelope.inputs]
    with_gaps = np.where((random.random(usual.shape) < 0.5) & optional, np.nan, usual)
    bare = np.where(optional, np.nan, usual[: per_kind // 4])
    edges, jumps = _on_edges(file, usual[0]), _across_discontinuities(file, usual, random)
    rows = seal.shortened(np.vstack([usual, with_gaps, bare, edges, jumps]))
    return np.array(list({row.tobytes(): row for row in rows}.values()))


def _usual_rows(file: ModelFile, random: np.random.Generator, count: int) -> Floats:
    """Round numbers near the typical rows, as real ones are. The model's own refusals go last."""
    inputs = file.envelope.inputs
    low, high = np.array([entry.range for entry in inputs]).T
    anywhere = random.uniform(low, high, (count, len(inputs)))
    typical = random.choice(np.array(file.metadata.background, dtype=float), count)
    typical = np.where(np.isnan(typical), anywhere, typical)
    rows = seal.shortened(typical + (anywhere - typical) * random.random((count, 1)) ** 3, digits=3)
    for column, entry in enumerate(inputs):
        if codes := sorted(entry.categories.values()):
            # Most rows take the first transmission, as a site covers only one.
            rows[:, column] = np.where(
                random.random(count) < 0.5, codes[0], random.choice(codes, count)
            )
    return rows[np.argsort(file.envelope.status(rows), kind="stable")]


def _on_edges(file: ModelFile, row: Floats) -> Floats:
    """The row with one input empty, on an edge, beside one, or of each category."""
    rows = []
    for column, entry in enumerate(file.envelope.inputs):
        if entry.categories:
            values = [*range(-1, max(entry.categories.values()) + 2), 0.5]
        else:
            edges = np.array([*entry.range, *entry.limits])
            steps = np.where(edges == 0, 1, np.abs(edges)) * 10.0 ** (1 - seal.SIGNIFICANT_DIGITS)
            halfway = (edges[:2] + edges[2:]) / 2
            values = [*edges, *(edges + steps * [-1, 1, -1, 1]), *halfway, 0]
        # `predict` may read a blank amount as none, so such a row would have two right answers.
        if entry.empty != "required" or entry.limits[0] != 0:
            values.append(np.nan)
        rows += [np.where(np.arange(len(row)) == column, value, row) for value in values]
    return np.array(rows)


def _across_discontinuities(file: ModelFile, usual: Floats, random: np.random.Generator) -> Floats:
    """Pairs of neighbours across a tree's threshold, a cluster's border or a derived value's edge.

    Each pair starts apart in one input, and is halved towards its larger change.
    """
    inputs = file.envelope.inputs
    numbers = [column for column, entry in enumerate(inputs) if not entry.categories]
    if not numbers:
        return usual[:0]
    is_moved = np.resize(numbers, len(usual))[:, None] == np.arange(len(inputs))
    low, high = np.array([entry.range for entry in inputs]).T
    first = usual
    last = np.where(is_moved, seal.shortened(random.uniform(low, high, usual.shape)), usual)
    for _ in range(_HALVINGS):
        middle = seal.shortened((first + last) / 2)
        in_first_half = _change(file, first, middle) >= _change(file, middle, last)
        first = np.where(in_first_half[:, None], first, middle)
        last = np.where(in_first_half[:, None], middle, last)
    jumps = _change(file, first, last) > _LEAST_JUMP_MPA
    return np.stack([first[jumps], last[jumps]], axis=1).reshape(-1, len(inputs))


def _change(file: ModelFile, rows: Floats, others: Floats) -> Floats:
    """In strength; or infinite where the range check differs."""
    levels = file.envelope.status(rows)
    change = np.nan_to_num(np.abs(file.run(rows).strength_mpa - file.run(others).strength_mpa))
    return np.where(
        levels == file.envelope.status(others), change * (levels < OUTSIDE_LIMITS), np.inf
    )
