"""The conventional results that a region's cores allow, and why the others are withheld."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from msgspec import Struct

from pulsecrete.arrays import Floats
from pulsecrete.standards import en13791
from pulsecrete.standards.conversion import Specimen, convert_cores
from pulsecrete.standards.en13791 import Characteristic, Line
from pulsecrete.standards.sonreb import FEWEST_CORES, SonReb, fit_sonreb
from pulsecrete.tasks import VELOCITY

_NAMES_SHOWN = 5


class TestedCore(Specimen, Protocol):
    @property
    def inputs(self) -> Mapping[str, float]: ...
    @property
    def rebound(self) -> float | None: ...


class Location(NamedTuple):
    """A survey's reading. It has no velocity if it is refused."""

    name: str
    velocity_m_s: float | None
    possible_defect: bool = False
    exclusion_reason: str = ""


class Conventional(Struct, frozen=True):
    """All strengths are those of a 2:1 core. What is None has its reason in `notes`."""

    line: Line | None = None
    characteristic_from_cores: Characteristic | None = None
    characteristic_from_line: Characteristic | None = None
    sonreb: SonReb | None = None
    exclusions: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()


def assess(
    cores: Sequence[TestedCore], basis: str | None, rule: str, survey: Sequence[Location] | None
) -> Conventional:
    """Without a survey, the cores' own locations stand for it. Trial batches have no results."""
    if not all(VELOCITY.name in core.inputs for core in cores):
        return Conventional()
    converted = convert_cores(cores, basis, rule, "cylinder")
    strengths, notes = converted.strengths, list(converted.notes)
    km_s = np.array([core.inputs[VELOCITY.name] for core in cores]) / 1000
    line = en13791.fit_line(km_s, strengths) if len(cores) > 2 and np.ptp(km_s) else None
    if line is None:
        notes.append("No site line: it takes three cores, at two velocities or more.")
    exclusions = tuple((at.name, at.exclusion_reason) for at in survey or () if at.exclusion_reason)
    counted = None if survey is None else [at for at in survey if not at.exclusion_reason]

    from_cores = from_line = None
    obstacles = [*_core_obstacles(cores, rule), *_survey_obstacles(counted or ())]
    if obstacles:
        notes += [f"No characteristic strength: {obstacle}." for obstacle in obstacles]
    else:
        from_cores = en13791.from_cores(strengths)
        from_line = _from_line(line, km_s, strengths, counted, notes)
        if any(found and found.strength_mpa <= 0 for found in (from_cores, from_line)):
            from_cores = from_line = None
            notes.append(
                "No characteristic strength: the results scatter so widely that the method gives "
                "none above zero. The region is likely to hold more than one concrete."
            )
        if not all(core.diameter_mm for core in cores):
            notes.append("Cores with no core_diameter_mm are taken to be 75 mm or wider.")
    notes += [
        f"Grubbs's test (at 1%, an unconfirmed level) flags the core at {cores[index].location}. "
        "It is kept: the engineer decides."
        for index in en13791.grubbs_outliers(strengths)
    ]
    sonreb = _sonreb(cores, km_s, strengths, notes)
    return Conventional(line, from_cores, from_line, sonreb, exclusions, tuple(notes))


def _core_obstacles(cores: Sequence[TestedCore], rule: str) -> list[str]:
    if rule != "en":
        return ["the method of EN 13791 takes its own core factors, not ASTM's"]
    narrowest = min(core.diameter_mm or np.inf for core in cores)
    if narrowest < en13791.SMALL_DIAMETER_MM:
        return [f"the method of EN 13791 takes no core under {en13791.SMALL_DIAMETER_MM} mm wide"]
    large = narrowest >= en13791.LARGE_DIAMETER_MM
    needed = en13791.FEWEST_CORES if large else en13791.FEWEST_SMALL_CORES
    if len(cores) < needed:
        size = "" if large else f" under {en13791.LARGE_DIAMETER_MM} mm wide"
        return [f"too few cores ({len(cores)}), as the method of EN 13791 needs {needed}{size}"]
    return []


def _survey_obstacles(survey: Sequence[Location]) -> list[str]:
    defects = [at.name for at in survey if at.possible_defect]
    refused = [at.name for at in survey if at.velocity_m_s is None and not at.possible_defect]
    kinds = (("possible defect", defects), ("refused reading", refused))
    return [
        f"{kind} at {_some(names)}. Examine it, and correct the reading or exclude it with a reason"
        for kind, names in kinds
        if names
    ]


def _from_line(
    line: Line | None,
    km_s: Floats,
    strengths: Floats,
    survey: Sequence[Location] | None,
    notes: list[str],
) -> Characteristic | None:
    withheld = "No characteristic strength from the site line"
    if line is None or line.slope <= 0:
        notes.append(f"{withheld}: on these cores, strength does not rise with velocity.")
        return None
    at = (
        km_s if survey is None else np.array([place.velocity_m_s for place in survey], float) / 1000
    )
    if len(at) < 2:
        notes.append(f"{withheld}: the survey has fewer than two locations.")
        return None
    past = (
        line.slope * np.maximum(km_s.min() - at, at - km_s.max()) > en13791.MOST_EXTRAPOLATION_MPA
    )
    if survey and past.any():
        names = _some([survey[index].name for index in np.flatnonzero(past).tolist()])
        notes.append(
            f"{withheld}: it would be extrapolated by "
            f"more than {en13791.MOST_EXTRAPOLATION_MPA:g} MPa at {names}. Core there."
        )
        return None
    notes.append(
        "Unconfirmed rule: check the route through the site line against EN 13791's own text."
    )
    if survey is None:
        notes.append(
            "With no survey, the characteristic strengths cover the cores' locations only."
        )
    return en13791.from_line(line, at, strengths)


def _sonreb(
    cores: Sequence[TestedCore], km_s: Floats, strengths: Floats, notes: list[str]
) -> SonReb | None:
    rebound = np.array([core.rebound for core in cores], dtype=float)
    known = ~np.isnan(rebound)
    fitted = fit_sonreb(km_s[known], rebound[known], strengths[known])
    if known.any() and fitted is None:
        notes.append(
            f"No SonReb: it takes {FEWEST_CORES} cores whose velocity and rebound vary apart."
        )
    if fitted and min(fitted.b, fitted.c) < 0:
        notes.append(
            "SonReb has a negative exponent, which is not how concrete behaves: do not use it."
        )
    return fitted


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
