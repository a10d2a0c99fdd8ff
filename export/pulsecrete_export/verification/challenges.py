"""Rows on which an export is most likely to differ from its original."""

from collections.abc import Iterator

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from pulsecrete.core.api import Envelope, Floats, cols
from pulsecrete_export.forests import TreeModel, read_forest
from pulsecrete_train.estimators.encoder import Encoder
from pulsecrete_train.estimators.parts import parts_of
from pulsecrete_train.runfolder.run import Run

_MOST_THRESHOLDS = 3000
_CORNERS = 1024
_ROWS_PER_GAP = 200
_NEAR_ROWS = 10


def challenge_rows(run: Run, real: Floats) -> dict[str, Floats]:
    """The rows to compare on, by kind. They are the same on every call."""
    random = np.random.default_rng(0)
    envelope = run.record.envelope
    kinds = {
        "real rows": real,
        "split thresholds": _on_thresholds(run, random),
        "range corners": _corners(envelope, run.samples.features, random),
        "unknowns": _with_unknowns(run.samples.features, random),
    }
    if cols.REBOUND.name in envelope.names:  # a graph may have a branch for such a batch
        is_rebound = np.equal(envelope.names, cols.REBOUND.name)
        kinds["no rebound number"] = np.where(is_rebound, np.nan, np.vstack(list(kinds.values())))
    return {kind: rows for kind, rows in kinds.items() if len(rows)}


def _on_thresholds(run: Run, random: np.random.Generator) -> Floats:
    """Real rows with one input on a threshold, and a float64 and a float32 step to each side."""
    features = run.samples.features
    tests = np.unique(np.vstack([np.empty((0, 2)), *_raw_thresholds(run)]), axis=0)
    rows = []
    for column, threshold in random.permutation(tests)[:_MOST_THRESHOLDS]:
        values = features[:, int(column)]
        # A row whose own value is near the threshold is likely to reach the node that tests it.
        nearest = np.argsort(np.abs(values - threshold))[:_NEAR_ROWS]
        steps = np.array([np.spacing(threshold), 2.0**-23 * np.nanstd(values)])
        offsets = np.concatenate([[0], steps, -steps])
        placed = np.tile(features[random.choice(nearest)], (len(offsets), 1))
        placed[:, int(column)] = threshold + offsets
        rows.append(placed)
    return np.vstack(rows) if rows else features[:0]


def _raw_thresholds(run: Run) -> Iterator[Floats]:
    """Rows of input and threshold, in raw units, for each tree model that sees the inputs."""
    for pipeline in parts_of(run.estimator, Pipeline):
        encoder, model = pipeline[0], pipeline[-1]
        # A stack also holds unfitted pipelines, as its settings.
        sees_inputs = isinstance(encoder, Encoder) and hasattr(encoder, "numbers_")
        if not sees_inputs or not isinstance(model, TreeModel):
            continue
        tests = read_forest(model).boundaries()
        tests = tests[tests[:, 0] < len(encoder.numbers_)]
        columns, thresholds = tests[:, 0].astype(int), tests[:, 1]
        for scaler in parts_of(pipeline, StandardScaler):
            thresholds = thresholds * scaler.scale_[columns] + scaler.mean_[columns]
        yield np.column_stack([np.take(encoder.numbers_, columns), thresholds])


def _corners(envelope: Envelope, features: Floats, random: np.random.Generator) -> Floats:
    """Corners of the range and of the limits, and real rows with one input on or past an edge."""
    width = len(envelope.inputs)
    ranges = np.array([entry.range for entry in envelope.inputs]).T
    limits = np.array([entry.limits for entry in envelope.inputs]).T
    rows = []
    for box in (ranges, limits):
        at_low_end = random.random((_CORNERS, width)) < 0.5
        rows.append(np.where(at_low_end, box[0], box[1]))
    past = np.nextafter(limits, [[-np.inf], [np.inf]])
    for edge in (*ranges, *limits, *past):
        rows.append(np.where(np.eye(width, dtype=bool), edge, random.choice(features, width)))
    return np.unique(np.vstack(rows), axis=0)


def _with_unknowns(features: Floats, random: np.random.Generator) -> Floats:
    """Real rows with each input empty in turn, with random inputs empty, and with all empty."""
    width = features.shape[1]
    singles = np.repeat(np.eye(width, dtype=bool), _ROWS_PER_GAP, axis=0)
    several = random.random((5 * _ROWS_PER_GAP, width)) < 0.3
    empty = np.vstack([singles, several, np.ones(width, dtype=bool)])
    return np.where(empty, np.nan, random.choice(features, len(empty)))
