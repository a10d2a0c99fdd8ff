"""Gather, from a region's cores and its survey, what a code of practice judges it by."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import MAX_AGGREGATE
from pulsecrete.core.groups import Groups
from pulsecrete.core.other_concrete import LIGHTWEIGHT, WEIGHT
from pulsecrete.core.specimens import CYLINDER
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS, PULSE_TEST, REBOUND_TEST, IndirectTest
from pulsecrete.structures.codes.line import fit_line
from pulsecrete.structures.codes.practice import Evidence, Points, SingleCore
from pulsecrete.structures.survey.cores import Core, Cores, distinct, readings_of
from pulsecrete.structures.survey.regions import Region


class CoredPlaces:
    """The places of some of a region's cores. Each counts once, by the mean of its cores."""

    def __init__(self, chosen: Sequence[Core], cores: Cores) -> None:
        self.cores = chosen
        self.groups = Groups.of_keys(core.place_key for core in chosen)
        first_cores = self.groups.first_row(np.ones(len(chosen), dtype=bool))
        self.names = [chosen[row].label for row in first_cores.tolist()]
        self.core_strengths = cores.converted(chosen, CYLINDER).strengths
        self.strengths = self.groups.mean(self.core_strengths)

    def pairs(self, test: IndirectTest) -> tuple[Points, Floats]:
        """Those that have a test, and their strengths."""
        readings = self.groups.mean(readings_of(self.cores, test))
        rows = np.flatnonzero(~np.isnan(readings))
        names = [self.names[row] for row in rows.tolist()]
        return Points(names, test.on_line_scale(readings[rows]), test), self.strengths[rows]


def gather_evidence(task: Task, cores: Cores, region: Region | None) -> Evidence:
    """Without a survey, the cores' own places stand for it."""
    counted = cores.counted
    places = CoredPlaces(counted, cores)
    specimens = [core.specimen for core in counted]
    test, untested = (region.line_test, region.untested) if region else _line_test_of(cores)
    pairs, paired_strengths = _pairs(cores, test)
    other_test = None
    if region and region.rests_on_rebound:
        other = REBOUND_TEST if test == PULSE_TEST else PULSE_TEST
        other_test = _pairs(cores, other)[0], region.points(cores.kind, other)
    sizes = [core.inputs.get(MAX_AGGREGATE) for core in counted]
    sizes.append(region.max_aggregate_mm if region else None)
    return Evidence(
        specimens=specimens,
        basis=cores.basis,
        rule=cores.conversion.name,
        is_lightweight=task.is_lightweight or LIGHTWEIGHT in stated_weights(task, cores),
        max_aggregate_mm=max(filter(None, sizes), default=None),
        cored=places.names,
        strengths=places.strengths,
        lowest_mpa=float(places.core_strengths.min()),
        pairs=pairs,
        line=fit_line(pairs.readings, paired_strengths, test),
        is_small_region=cores.is_small_region,
        survey=region.points(cores.kind, test) if region else None,
        has_other_places=bool(region and region.uncovered(cores.kind)),
        single_cores=[
            SingleCore(places.groups.of_row[row], specimens[row], strength, counted[row].moisture)
            for row, strength in enumerate(places.core_strengths.tolist())
        ],
        untested=untested,
        other_test=other_test,
    )


def stated_weights(task: Task, cores: Cores) -> set[float]:
    stating = cores.counted if task.scope.yields_to_specimens else []
    return {core.inputs[WEIGHT.name] for core in stating if WEIGHT.name in core.inputs}


def _pairs(cores: Cores, test: IndirectTest) -> tuple[Points, Floats]:
    """A velocity goes with its transmission, and a rebound number has none."""
    return CoredPlaces(cores.calibrating if test == PULSE_TEST else cores.rows, cores).pairs(test)


def _line_test_of(cores: Cores) -> tuple[IndirectTest, list[str]]:
    """With no survey: the test that most cored places have, and the places that lack it."""
    places = CoredPlaces(distinct(cores.rows), cores)
    points = max((places.pairs(test)[0] for test in INDIRECT_TESTS), key=lambda p: len(p.names))
    tested = set(points.names)
    return points.test, [name for name in places.names if name not in tested]
