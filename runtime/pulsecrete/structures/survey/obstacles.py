"""What a survey holds against giving its region a strength. The limits here are unconfirmed."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.arrays import Flags
from pulsecrete.core.groups import only
from pulsecrete.core.notes import Note
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS, PULSE_TEST, REBOUND_TEST, IndirectTest
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.core.tasks.pulse_rules import is_too_slow
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.cores import Core, lowest_reading, pulse_transmissions
from pulsecrete.structures.survey.defects import FAR_SLOWER_SHARE
from pulsecrete.structures.survey.regions import Region

FURTHEST_BELOW_CORES = 0.1  # of the lowest core's reading, however flat the site line is
INDIRECT_ALLOWANCE_M_S = 500  # by which an indirect reading may be slower, as IS 516 has it
_MOST_FAR_WEAKER = 0.2  # of the places, where no core names a place
_ANOTHER_CONCRETE_SHARE = 0.5  # of the upper quartile: one such place is no ordinary tail
_FAR_SOFTER_SHARE = 0.7  # rebound numbers scatter more than velocities


def unsettled(region: Region) -> list[Note]:
    """The possible defects and refused readings that must be settled before any strength."""
    defects = region.possible_defect & ~region.is_excluded
    refused = region.is_refused & ~region.possible_defect & ~region.is_excluded
    surveyed = {p.key_in_region for p in region.places.take(np.flatnonzero(region.is_cored))}
    found: list[Note] = [notes.OPEN_DEFECTS(region.labels(defects))] if defects.any() else []
    found += defects_at_cores([c for c in region.cores if c.place.key_in_region not in surveyed])
    if refused.any():
        found.append(notes.PLACES_WITH_REFUSED_SHOTS(region.labels(refused)))
    if not region.is_stray.all() and region.is_excluded[~region.is_stray].all():
        found.append(notes.NO_PLACE_COUNTS())
    # Slower readings elsewhere lower the usual velocity, and must not clear a slow place.
    return found or _slower_note(region, region.defects.may_be_far_slower & ~region.is_excluded)


def defects_at_cores(cores: Sequence[Core]) -> list[Note]:
    """For cores whose own reading is all that is known of their place."""
    slow = [core.place.label for core in cores if is_too_slow(np.array(core.value_in(PULSE_TEST)))]
    return [notes.OPEN_DEFECTS(tuple(dict.fromkeys(slow)))] if slow else []


def unrepresented(region: Region, reach: float) -> tuple[list[Note], Flags]:
    """Why the cores do not speak for every place, and the places where a core would help.

    `reach` is how far below the lowest core a code of practice lets a place read on the line.
    """
    reaches = dict.fromkeys(INDIRECT_TESTS, np.inf) | {region.line_test: reach}
    is_low = _is_slower_than_cores(region, reaches[PULSE_TEST])
    found = _slower_note(region, is_low)
    if not region.cores:
        is_low = _is_beyond_unplaced_cores(region) & region.counts
        if is_low.any():
            found.append(notes.NO_CORE_FROM_WEAK_PLACES(region.weakest_labels(is_low)))
    elif region.rests_on_rebound:
        lowest = lowest_reading(region.cores, REBOUND_TEST)
        least = lowest - min(reaches[REBOUND_TEST], FURTHEST_BELOW_CORES * lowest)
        if (is_soft := region.counts & (region.rebound < least)).any():
            softest = float(region.rebound[is_soft].min())
            found.append(notes.SOFTER_THAN_CORES(region.weakest_labels(is_soft), softest, lowest))
        is_low |= is_soft
        for test in INDIRECT_TESTS:
            if (is_apart := _shares_no_test(region, test)).any():
                found.append(notes.NO_CORE_SHARES_TEST(test.name, region.weakest_labels(is_apart)))
            is_low |= is_apart

    if (is_refused := region.counts & region.is_refused_by_model).any():
        found.append(notes.REFUSED_BY_MODEL(region.labels(is_refused)))
    if (is_damaged := region.counts & region.has_uncored_damage).any():
        found.append(notes.DAMAGE_NOT_CORED(region.labels(is_damaged)))
    can_be_cored = region.counts & ~(is_refused | region.too_slow | region.is_stray)
    return found, (is_low | is_damaged) & can_be_cored


def _is_slower_than_cores(region: Region, reach_m_s: float) -> Flags:
    is_poor = region.defects.is_slow_and_uncored & ~region.is_excluded
    cored_kinds = set(pulse_transmissions(region.cores))
    if not cored_kinds:
        return is_poor
    slowest = region.defects.slowest_cores.copy()
    if Transmission.INDIRECT not in cored_kinds:
        slowest[Transmission.INDIRECT] -= INDIRECT_ALLOWANCE_M_S
    least = slowest - np.minimum(reach_m_s, FURTHEST_BELOW_CORES * slowest)
    is_slow = region.counts & (region.velocity < least[region.transmission])
    is_as_cored = np.isin(region.transmission, list(cored_kinds))
    if (is_slow & ~is_as_cored).any():  # a place read both ways is judged as the cores were
        comparable = region.places.take(np.flatnonzero(region.counts & is_as_cored))
        is_slow &= is_as_cored | ~region.places.named_as(comparable)
    return is_slow | is_poor


def _slower_note(region: Region, is_slower: Flags) -> list[Note]:
    if not is_slower.any() or not region.cores:
        return []
    labels = region.weakest_labels(is_slower)
    if not pulse_transmissions(region.cores):
        return [notes.SLOW_AND_UNCORED(labels)]
    slowest = np.nanargmin(only(is_slower, region.velocity))
    of_core = region.defects.slowest_cores[region.transmission[slowest]]
    return [notes.SLOWER_THAN_CORES(labels, float(region.velocity[slowest]), float(of_core))]


def _shares_no_test(region: Region, test: IndirectTest) -> Flags:
    """The places whose only test is this one, if no core has it."""
    other = region.readings_in(REBOUND_TEST if test == PULSE_TEST else PULSE_TEST)
    has_other = region.by_place.to_rows(region.by_place.any(~np.isnan(other)))
    return region.counts & ~has_other & np.isnan(lowest_reading(region.cores, test))


def _is_beyond_unplaced_cores(region: Region) -> Flags:
    """The places that cores with no stated place cannot speak for.

    They stand for a random sample, which covers an ordinary tail. It does not cover a place
    that may be a defect, nor a large share of far weaker ones, which is a second concrete.
    """
    is_weak = region.defects.may_be_far_slower.copy()
    compared = [(region.counted(kind), region.velocity, FAR_SLOWER_SHARE) for kind in Transmission]
    if region.rests_on_rebound:
        compared.append((region.counts & ~region.is_stray, region.rebound, _FAR_SOFTER_SHARE))
    for among, readings, share in compared:
        known = readings[among & ~np.isnan(readings)]
        if len(known):
            usual = np.quantile(known, 0.75)
            is_low = among & (readings < share * usual)
            is_weak |= is_low & (is_low.sum() > _MOST_FAR_WEAKER * len(known))
            is_weak |= among & (readings < _ANOTHER_CONCRETE_SHARE * usual)
    return is_weak
