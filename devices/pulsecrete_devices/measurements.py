"""What a location's shots come to, and what its velocity says apart from strength."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pulsecrete.rules import is_possible_defect
from pulsecrete.standards.elasticity import shear_velocity_ratio
from pulsecrete.tasks import VELOCITY
from pulsecrete_devices.intake import SEGREGATION
from pulsecrete_devices.wording import plural

INDIRECT = 2  # the code of that transmission
MOST_SHOTS = 100  # a location's latest ones count
GRADE_TABLE = "IS 13311-1:1992"
_REPEATABILITY = 0.02
_LEAST_SPREAD_MM = 50  # closer spacings are one path measured twice, and give a wild slope
_STRAIGHTNESS = 0.05  # of the times' range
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

    @property
    def velocity_m_s(self) -> float | None:
        """None unless it is usable."""
        velocity = self.inputs.get(VELOCITY.name, 0)
        low, high = VELOCITY.limits
        return velocity if not self.fault and low <= velocity <= high else None


def combine(shots: Sequence[Stored]) -> Combined:
    """The median of repeated shots, or the slope of indirect ones at several spacings.

    Only shots of the latest one's transmission and age count, but any can mark a possible defect.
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
    if ages := [shot.inputs["age_days"] for shot in used if "age_days" in shot.inputs]:
        used = [shot for shot in used if shot.inputs.get("age_days", ages[-1]) == ages[-1]]
    inputs = {name: value for shot in used for name, value in shot.inputs.items()}
    cautions = list(dict.fromkeys(shot.caution for shot in used if shot.caution))[-3:]
    if len(used) < len(shots):
        others = plural(len(shots) - len(used), "shot")
        cautions.append(f"{others} left out, as refused or taken differently")

    timed = [s.inputs for s in used if "path_mm" in s.inputs and "time_us" in s.inputs]
    paths, times = ([row[name] for row in timed] for name in ("path_mm", "time_us"))
    if kind == INDIRECT and paths and max(paths) - min(paths) >= _LEAST_SPREAD_MM:
        slope, intercept = statistics.linear_regression(paths, times)
        if slope <= 0:
            return Combined(
                len(used), inputs, defect, "time does not grow with spacing: repeat it", ""
            )
        velocity = 1000 / slope
        misfit = np.abs(np.array(times) - intercept - slope * np.array(paths)).max()
        if misfit > _STRAIGHTNESS * np.ptp(times):
            cautions.append("time against spacing is no straight line: look for a crack or a layer")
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


def index_segments(segments: Sequence[Combined]) -> list[Combined]:
    """Give a specimen's segments their velocity over its mean, unless they state an index.

    One unusable segment would shift the index of all the others, so then none gets one.
    """
    velocities = [segment.velocity_m_s for segment in segments if segment.shots]
    usable = [velocity for velocity in velocities if velocity]
    complete = len(usable) == len(velocities) > 1

    def indexed(segment: Combined) -> Combined:
        if SEGREGATION in segment.inputs or not segment.velocity_m_s:
            return segment
        inputs, note = segment.inputs, "no segregation index until its specimen has two segments"
        if complete:
            inputs = inputs | {SEGREGATION: segment.velocity_m_s / statistics.fmean(usable)}
            note = f"its segregation index is from the {len(usable)} segments read"
        elif len(usable) < len(velocities):
            note = "no segregation index, as another segment of its specimen is refused"
        caution = "; ".join(filter(None, (segment.caution, note)))
        return segment._replace(inputs=inputs, caution=caution)

    return [indexed(segment) for segment in segments]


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
