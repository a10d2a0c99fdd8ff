"""What the cores that have no factor could do to a result."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from pulsecrete.core.specimens import possible_factors
from pulsecrete.structures.survey.cores import Cores, distinct

Outcome = TypeVar("Outcome")


def try_factors(
    cores: Cores, work_out: Callable[[Cores], Outcome], strength_of: Callable[[Outcome], float]
) -> list[tuple[tuple[str, ...], Outcome]]:
    """Outcomes with all cores counted, each beside the factors that it assumes, in words.

    A mean less a multiple of the scatter is least where each factor is at an end of its range,
    and a strong core lowers it too. So the search starts from each end, and moves one core at a
    time to its other end for as long as that lowers the strength.
    """
    lacking = distinct(cores.unconverted)
    ranges = [possible_factors(core.specimen.ratio or 0) for core in lacking]
    tried: dict[tuple[float, ...], Outcome] = {}

    def strength_at(factors: tuple[float, ...]) -> float:
        if factors not in tried:
            by_number = {core.number: factor for core, factor in zip(lacking, factors, strict=True)}
            assumed = [replace(core, factor=by_number[core.number]) for core in cores.unconverted]
            tried[factors] = work_out(cores.holding([*cores.rows, *cores.unpaired, *assumed]))
        return strength_of(tried[factors])

    for best in zip(*ranges, strict=True):
        before = None
        while best != before:
            before = best
            for index, ends in enumerate(ranges):
                moved = [(*best[:index], end, *best[index + 1 :]) for end in ends]
                best = min(best, *moved, key=strength_at)
    return [
        (tuple(f"{c.label} ({f:.2f})" for c, f in zip(lacking, factors, strict=True)), outcome)
        for factors, outcome in tried.items()
    ]
