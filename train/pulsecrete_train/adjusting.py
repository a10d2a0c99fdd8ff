"""Extend a run of the `rac` task to recycled sand and late ages, which its rows do not hold."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import nnls

from pulsecrete.core.api import Derived, Envelope, Floats, InputError, SitePrior, binder
from pulsecrete_train.data.fines import Fines
from pulsecrete_train.data.named import NAMED_SETS
from pulsecrete_train.estimators.abilities import SiteTerm
from pulsecrete_train.estimators.adjusted_model import LATE_GAIN_SD, AdjustedModel, immaturity
from pulsecrete_train.estimators.mixed_model import MixedModel
from pulsecrete_train.recipes.tuned_stack import TermStack
from pulsecrete_train.runfolder.run import Run
from pulsecrete_train.uncertainty.site_prior import with_independent_terms

LATEST_DAYS = 3653.0  # ten years. Later, exposure tells more of the strength than the mix does.
_LEAST_SPAN = 0.1  # of the shares in a set of mixes, for its slope to count
_SLOW_BINDERS = ("fly_ash", "slag")
_NO_DRIFT = 1e4  # as a length scale


class SandEffect(NamedTuple):
    """What replacing all the sand adds to log strength, and how that differs between sands."""

    slope: float
    sd: float
    sets: int


def fit_sand_effect(fines: Fines) -> SandEffect:
    """From sets of mixes that share a series and a cement content, so no set's level counts.

    Water is not allowed for: most series add it with the sand, which absorbs it.
    """
    shares = [fines.share("rfa", "nfa"), fines.share("rca", "nca")]
    table = np.column_stack([*shares, np.log(fines.measured)])
    keys = np.column_stack([fines.series, fines.amounts["cement"]])
    sets = [table[(keys == key).all(axis=1)] for key in np.unique(keys, axis=0)]
    sets = [rows - rows.mean(axis=0) for rows in sets]
    # Some series replace the coarse aggregate too.
    pooled = np.vstack(sets)
    _, of_coarse = np.linalg.lstsq(pooled[:, :2], pooled[:, 2])[0]

    slopes, spans = [], []
    for sand, coarse, strength in (rows.T for rows in sets):
        if np.ptp(sand) >= _LEAST_SPAN:
            slopes.append(sand @ (strength - of_coarse * coarse) / (sand @ sand))
            spans.append(np.ptp(sand))
    # The median, as a few series seem to be listed backwards. They still widen the spread.
    slope = min(float(np.median(slopes)), 0.0)
    variance = np.mean(np.square(np.subtract(slopes, slope)) * spans)
    return SandEffect(slope, float(np.sqrt(variance)), len(slopes))


def adjusted(run: Run, sand: SandEffect) -> Run:
    """The run, taking `rfa` and late ages. Its answers for other mixes stay as they are."""
    record, names = run.record, tuple(run.samples.names)
    ranges = {entry.name: entry.range for entry in record.envelope.inputs}
    if ranges.get("rfa") != (0, 0) or not isinstance(run.estimator, MixedModel | TermStack):
        raise InputError("Only `best` or `tuned-stack` on mixes with natural sand can be adjusted.")
    oldest = ranges["age_days"][1]
    rates = _late_rates(run, oldest)
    model = AdjustedModel(run.estimator, names, sand.slope, sand.sd, oldest, rates)
    terms = model.adjusted_site_terms(run.samples.features[:1], 0.0)[-2:]
    credit = (
        f"For recycled sand the evidence is thin: {sand.sets} small sets of mixes, of unstated age "
        f"and specimen, which disagree widely. {NAMED_SETS['fines'].credit}"
    )
    record = replace(
        record,
        envelope=_widened(record.envelope),
        site_prior=_with_terms(record.site_prior, terms, (sand.sd, LATE_GAIN_SD)),
        data=replace(record.data, credits=(*record.data.credits, credit)),
    )
    return dataclasses.replace(run, record=record, estimator=model)


def _late_rates(run: Run, oldest: float) -> dict[str, float]:
    """By binder: the model's own gain from 28 days to the oldest age, per unit of maturity."""
    features, names = run.samples.features, run.samples.names

    def log_estimate(days: float) -> Floats:
        return np.log(run.estimator.predict(np.where(np.equal(names, "age_days"), days, features)))

    rates = (log_estimate(oldest) - log_estimate(28)) / (1 - immaturity(oldest))
    amounts = dict(zip(names, features.T, strict=True))
    shares = [amounts[name] / binder(amounts) for name in _SLOW_BINDERS]
    usual, *extra = nnls(np.column_stack([np.ones(len(rates)), *shares]), rates)[0].tolist()
    slow = {name: usual + more for name, more in zip(_SLOW_BINDERS, extra, strict=True)}
    return {"cement": usual, "silica_fume": usual, **slow}


def _widened(envelope: Envelope) -> Envelope:
    """Both sands together keep the natural sand's range, and either may make up all of it."""
    natural = envelope.inputs[envelope.names.index("nfa")]
    any_amount = (0.0, natural.limits[1])
    inputs = []
    for entry in envelope.inputs:
        if entry.name in ("nfa", "rfa"):
            entry = replace(entry, range=any_amount, limits=any_amount)
        elif entry.name == "age_days":
            entry = replace(entry, limits=(entry.limits[0], LATEST_DAYS))
        inputs.append(entry)
    sand = Derived("total sand", natural.unit, ("nfa", "rfa"), (), natural.range, natural.limits)
    return replace(envelope, inputs=tuple(inputs), derived=(*envelope.derived, sand))


def _with_terms(prior: SitePrior, terms: list[SiteTerm], deviations: Sequence[float]) -> SitePrior:
    """The new terms are zero on other mixes and independent of the rest, so they change none.

    A plant's drift ignores the recycled share of sand, or it could reverse that sand's effect.
    """
    scaled = [deviation / prior.plant.site_scale for deviation in deviations]
    plant = replace(prior.plant, lengths=prior.plant.lengths | {"rfa share": _NO_DRIFT})
    return with_independent_terms(replace(prior, plant=plant), terms, scaled, [0.0] * len(terms))
