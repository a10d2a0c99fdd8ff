"""What a location's shots come to, and what its velocity says apart from strength."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pulsecrete.rules import is_possible_defect
from pulsecrete.standards.elasticity import shear_velocity_ratio
from pulsecrete.tasks import VELOCITY

INDIRECT = 2  # the code of that transmission
MOST_SHOTS = 100  # a location's latest ones count
GRADE_TABLE = "IS 13311-1:1992"
_REPEATABILITY = 0.02
_SHEAR_WINDOW = 0.07
_FEWEST_NEIGHBOURS = 3


class Stored(NamedTuple):
    """A shot as the record has it."""

    inputs: dict[str, float]
    fault: str
    caution: str


class Combined(NamedTuple):
    """A location's inputs, with its one velocity."""

    shots: int
    inputs: dict[str, float]
    possible_defect: bool
    fault: str
    caution: str


def combine(shots: Sequence[Stored]) -> Combined:
    """The median of repeated shots, or the slope of indirect ones at several spacings.

    Only shots of the latest one's transmission count, but any can mark a possible defect.
    """
    if not shots:
        return Combined(0, {}, False, "all of its readings are withdrawn", "")
    low, high = VELOCITY.limits
    velocities = [shot.inputs.get(VELOCITY.name, np.nan) for shot in shots]
    defect = bool(is_possible_defect(np.array(velocities)).any())
    sound = [s for s, v in zip(shots, velocities, strict=True) if not s.fault and low <= v <= high]
    if not sound:
        return Combined(len(shots), shots[-1].inputs, defect, shots[-1].fault, shots[-1].caution)
    kind = sound[-1].inputs.get("transmission", 0)
    used = [shot for shot in sound if shot.inputs.get("transmission", 0) == kind]
    inputs = {name: value for shot in used for name, value in shot.inputs.items()}
    cautions = list(dict.fromkeys(shot.caution for shot in used if shot.caution))[-3:]
    if len(used) < len(shots):
        cautions.append(f"{len(shots) - len(used)} refused or differently taken shot(s) left out")

    timed = [s.inputs for s in used if "path_mm" in s.inputs and "time_us" in s.inputs]
    paths, times = ([row[name] for row in timed] for name in ("path_mm", "time_us"))
    if kind == INDIRECT and len(set(paths)) > 1:
        slope = statistics.linear_regression(paths, times).slope
        if slope <= 0:
            return Combined(
                len(used), inputs, defect, "time does not grow with spacing: repeat it", ""
            )
        velocity = 1000 / slope
    else:
        found = [shot.inputs[VELOCITY.name] for shot in used]
        velocity = statistics.median(found)
        if max(found) - min(found) > _REPEATABILITY * velocity:
            cautions.append(
                f"its shots range from {min(found):.0f} to {max(found):.0f} m/s: check them"
            )
    defect = defect or bool(is_possible_defect(np.array(velocity)))
    if defect and not any("possible defect" in caution for caution in cautions):
        cautions.append("possible defect: a velocity here was too low for sound concrete")
    return Combined(len(used), inputs | {VELOCITY.name: velocity}, defect, "", "; ".join(cautions))


def shear_caution(velocity: float | None, neighbours: Sequence[float]) -> str:
    """A reading near 0.6 of its neighbours may be a shear wave's. It is never rescaled."""
    if velocity is None or len(neighbours) < _FEWEST_NEIGHBOURS:
        return ""
    share = velocity / statistics.median(neighbours)
    if abs(share - shear_velocity_ratio()) > _SHEAR_WINDOW:
        return ""
    return f"{share:.0%} of its neighbours' velocity: a shear arrival, or real damage"


def quality_grade(velocity_m_s: float) -> str:
    """By GRADE_TABLE. It grades uniformity and soundness, not strength."""
    if velocity_m_s > 4500:
        return "excellent"
    return "good" if velocity_m_s >= 3500 else "medium" if velocity_m_s >= 3000 else "doubtful"
