"""Work out a mix's empty amounts from the shares and ratios that its row gives."""

from collections.abc import Iterable

import numpy as np

from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.columns import Column
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.ingredients import (
    ABSORBED_WATER,
    ABSORPTION,
    ADDITIONS,
    AGGREGATES,
    BARE_SHARE,
    BINDER,
    CEMENT,
    HELPERS,
    NCA,
    NFA,
    RCA,
    RFA,
    SHARE_OF_BINDER,
    SHARE_OF_CEMENT,
    SUPERPLASTICIZER,
    TOTAL_WATER,
    USUAL_DENSITIES,
    WATER,
    WATER_BINDER,
    WATER_CEMENT,
)
from pulsecrete.core.tasks.mix_notes import (
    BINDER_DISAGREES,
    NO_ABSORPTION,
    SHARE_WITHOUT_AMOUNT,
    TAKEN_AS_NONE,
    WORKED_OUT,
)

_FULL_M3 = 0.95  # the rest is air, and aggregates that are lighter than usual
_FULL_KG = 2250  # an ordinary concrete, even one with entrained air and little water
_BINDER_AGREEMENT = 0.02
_HELPER_NAMES = frozenset(column.name for column in HELPERS)


def complete_mix(readings: Readings) -> None:
    """An amount that is given always holds. A share or a ratio only fills a gap."""
    if not _HELPER_NAMES.isdisjoint(readings.numbers):
        with np.errstate(all="ignore"):
            binder = _derive_binders(readings)
            _derive_superplasticizer(readings, binder)
            _derive_water(readings, binder)
        _refuse_bare_shares(readings)
        for name in _HELPER_NAMES:  # a slip counts only where the cell was needed
            readings.unreadable.pop(name, None)
    _take_gaps_as_none(readings)


def _is_empty(readings: Readings, column: Column) -> Flags:
    empty = np.isnan(readings.column(column.name))
    empty[list(readings.unreadable.get(column.name, ()))] = False
    return empty


def _needed(readings: Readings, helper: Column, rows: Flags) -> Floats:
    """The helper's values in these rows, which are refused where it is unusable."""
    for row, why in readings.unreadable.get(helper.name, {}).items():
        if rows[row] and why not in readings.faults[row]:
            readings.faults[row].append(why)
    readings.refuse_outside_limits(helper, among=rows)
    return np.where(rows, readings.column(helper.name), np.nan)


def _fill(readings: Readings, column: Column, values: Floats, method: str) -> None:
    rows = _is_empty(readings, column) & np.isfinite(values)
    if not rows.any():
        return
    readings.numbers[column.name] = np.where(rows, values, readings.column(column.name))
    for row in np.flatnonzero(rows & (values != 0)).tolist():
        readings.cautions[row].append(WORKED_OUT(column.name, round(float(values[row]), 2), method))


def _total(parts: Iterable[Floats]) -> Floats:
    return np.nansum(list(parts), axis=0)


def _shares(readings: Readings, column: Column, bare_counts: Flags | bool) -> tuple[Floats, Floats]:
    """Where its amount is empty, an ingredient's fraction of the binder, or else of the cement."""
    empty = _is_empty(readings, column)
    of_binder = _needed(readings, SHARE_OF_BINDER[column.name], empty)
    of_cement = _needed(readings, SHARE_OF_CEMENT[column.name], empty & np.isnan(of_binder))
    unsettled = empty & np.isnan(of_binder) & np.isnan(of_cement) & bare_counts
    bare = _needed(readings, BARE_SHARE[column.name], unsettled)
    return np.where(unsettled, bare, of_binder) / 100, of_cement / 100


def _fill_shares(
    readings: Readings, column: Column, shares: tuple[Floats, Floats], binder: Floats
) -> None:
    of_binder, of_cement = shares
    _fill(readings, column, of_binder * binder, "its percentage of the binder")
    _fill(
        readings, column, of_cement * readings.column(CEMENT.name), "its percentage of the cement"
    )


def _derive_binders(readings: Readings) -> Floats:
    """Fill the cement and the additions. Returns their sum."""
    # With no total beside it, "25% fly ash" may be part of the cement's amount or come on top.
    has_total = ~np.isnan(readings.column(BINDER.name))
    shares = {column: _shares(readings, column, has_total) for column in ADDITIONS}
    of_binder = _total(share for share, _ in shares.values())
    of_cement = _total(share for _, share in shares.values())
    weighed = _total(readings.column(column.name) for column in ADDITIONS)

    rests_on_it = _is_empty(readings, CEMENT) | _is_empty(readings, WATER) | (of_binder > 0)
    stated = _needed(readings, BINDER, rests_on_it)
    rest = (stated * (1 - of_binder) - weighed) / (1 + of_cement)
    _fill(readings, CEMENT, rest, "the total binder less the additions")
    binder = (readings.column(CEMENT.name) * (1 + of_cement) + weighed) / (1 - of_binder)
    for row in np.flatnonzero(np.abs(binder - stated) > _BINDER_AGREEMENT * stated).tolist():
        readings.faults[row].append(BINDER_DISAGREES(float(stated[row]), float(binder[row])))
    for row in np.flatnonzero(of_binder >= 1).tolist():
        readings.faults[row].append(SHARE_WITHOUT_AMOUNT(BINDER.name, float(100 * of_binder[row])))
    for column in ADDITIONS:
        _fill_shares(readings, column, shares[column], binder)
    return binder


def _derive_superplasticizer(readings: Readings, binder: Floats) -> None:
    """An admixture is dosed by the binder's mass, unless its header says the cement's."""
    shares = _shares(readings, SUPERPLASTICIZER, bare_counts=True)
    _fill_shares(readings, SUPERPLASTICIZER, shares, binder)


def _derive_water(readings: Readings, binder: Floats) -> None:
    total = _needed(readings, TOTAL_WATER, _is_empty(readings, WATER))
    absorbed = _needed(readings, ABSORBED_WATER, ~np.isnan(total))
    _fill(readings, WATER, total - absorbed, "the total water less the absorbed water")
    by_absorption = _absorbed(readings, ~np.isnan(total) & np.isnan(absorbed))
    _fill(readings, WATER, total - by_absorption, "the total water less the aggregates' absorption")

    # Beside a total, a ratio may well be of that total.
    has_no_total = np.isnan(total)
    ratio = _needed(readings, WATER_BINDER, _is_empty(readings, WATER) & has_no_total)
    _fill(readings, WATER, ratio * binder, "the water/binder ratio times the binder")
    ratio = _needed(readings, WATER_CEMENT, _is_empty(readings, WATER) & has_no_total)
    cement = readings.column(CEMENT.name)
    _fill(readings, WATER, ratio * cement, "the water/cement ratio times the cement alone")


def _absorbed(readings: Readings, rows: Flags) -> Floats:
    """What the aggregates take up from dry. NaN where a recycled one's, or every one's, is unknown.

    A natural aggregate absorbs little, and leaving it out errs towards a lower strength.
    """
    is_used = {c: rows & (readings.column(c.name) > 0) for c in AGGREGATES}
    percent = {c: _needed(readings, ABSORPTION[c.name], is_used[c]) for c in AGGREGATES}
    lacks = {c: is_used[c] & np.isnan(percent[c]) for c in AGGREGATES}
    has_any = any(column.name in readings.numbers for column in ABSORPTION.values())
    is_known = rows & has_any & ~lacks[RCA] & ~lacks[RFA]
    for natural in (NCA, NFA):
        for row in np.flatnonzero(is_known & lacks[natural]).tolist():
            readings.cautions[row].append(NO_ABSORPTION(natural.name))
    absorbed = _total(readings.column(c.name) * percent[c] / 100 for c in AGGREGATES)
    return np.where(is_known, absorbed, np.nan)


def _refuse_bare_shares(readings: Readings) -> None:
    """An empty amount is not none where a percentage says that there is some."""
    for column in (*ADDITIONS, RCA, RFA):
        percent = _needed(readings, BARE_SHARE[column.name], _is_empty(readings, column))
        for row in np.flatnonzero(percent > 0).tolist():
            readings.faults[row].append(SHARE_WITHOUT_AMOUNT(column.name, float(percent[row])))


def _take_gaps_as_none(readings: Readings) -> None:
    """Tables leave the recycled aggregate of a control mix blank, and so on."""
    given = [c for c in (NCA, RCA, NFA) if c.name in readings.numbers]
    gapped = [c for c in given if np.isnan(readings.numbers[c.name]).any()]
    if not gapped:
        return
    volume = _total(readings.column(name) / density for name, density in USUAL_DENSITIES.items())
    mass = _total(map(readings.column, USUAL_DENSITIES))
    is_full = (volume >= _FULL_M3) | (mass >= _FULL_KG)
    is_full[list(readings.problems())] = False
    for column in gapped:
        rows = _is_empty(readings, column) & is_full
        readings.numbers[column.name] = np.where(rows, 0.0, readings.numbers[column.name])
        for row in np.flatnonzero(rows).tolist():
            readings.cautions[row].append(TAKEN_AS_NONE(column.name))
