"""Slips in a batch sheet: lines that were pasted twice, and misplaced decimal marks."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np

from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.places import name_key
from pulsecrete.core.readings import Readings
from pulsecrete.plants.batches import BatchResult

# Different strengths in a run of repeated lines, past which the run is no coincidence.
_TELLING_IF_NAMED, _TELLING = 3, 6
_MOST_SOURCES = 50  # of a line, which keeps a sheet of equal lines quick
# No result in the public tables is further than a factor of 3.4 from its study's median.
_MISTYPED_FACTOR = 4
_FEWEST_COMPARED = 3


def pasted_lines(results: Sequence[BatchResult]) -> list[str]:
    """The locations of the lines that only repeat earlier ones.

    Two cubes may well break alike, so a single line counts only if it repeats a batch's name in a
    sheet that otherwise has one line for each batch and age.
    """
    by_line: dict[str, list[BatchResult]] = defaultdict(list)
    for result in results:
        by_line[result.location].append(result)
    lines = list(by_line.values())
    contents = [tuple((*_test_identity(r), r.measured_mpa) for r in line) for line in lines]
    distinct = {test for content in contents for test in content}
    has_companions = len({test[:-1] for test in distinct}) < len(distinct)

    earlier: dict[object, list[int]] = defaultdict(list)
    runs: dict[int, int] = {}  # by the distance to the lines that they repeat: their first lines
    pasted: set[int] = set()
    for index, (line, content) in enumerate(zip(lines, contents, strict=True)):
        sources = earlier[content][:_MOST_SOURCES]
        earlier[content].append(index)
        runs = {index - source: runs.get(index - source, index) for source in sources}
        if not runs:
            continue
        start = min(runs.values())
        if (line[0].batch and not has_companions) or (start < index and index - 1 in pasted):
            pasted.add(index)
            continue
        strengths = {result.measured_mpa for each in lines[start : index + 1] for result in each}
        if len(strengths) >= (_TELLING_IF_NAMED if line[0].batch or line[0].date else _TELLING):
            pasted.update(range(start, index + 1))
    return [lines[index][0].location for index in sorted(pasted)]


def _test_identity(result: BatchResult) -> tuple[object, ...]:
    return name_key(result.batch), result.date, result.element, *result.inputs.items()


def mistyped_results(file: ModelFile, results: Sequence[BatchResult]) -> dict[int, float]:
    """By position, what the others suggest for each result that no scatter can explain.

    Two weak results in a row are no slip, as the plant may have failed.
    """
    features = Readings.from_rows([each.reading for each in results]).features(file.envelope.names)
    estimates = file.run(features).strength_mpa
    scored = np.flatnonzero(estimates > 0).tolist()
    if len(scored) < _FEWEST_COMPARED:
        return {}
    rows = sorted(scored, key=lambda row: results[row].date or datetime.date.min)
    ratios = np.array([results[row].measured_mpa for row in rows]) / estimates[rows]
    usual = np.median(ratios)
    is_high, is_low = ratios > usual * _MISTYPED_FACTOR, ratios < usual / _MISTYPED_FACTOR
    is_alone = np.convolve(is_low, np.ones(3), "same") == 1
    mistyped = sorted(compress(rows, is_high | (is_low & is_alone)))
    return {row: float(usual * estimates[row]) for row in mistyped}
