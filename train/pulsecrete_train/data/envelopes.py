"""The ranges that physics allows, and the narrower ones that a model has seen."""

import sys

import msgspec
import numpy as np

from pulsecrete.core.api import (
    OUTSIDE_LIMITS,
    Column,
    Derived,
    Envelope,
    Floats,
    Input,
    Interval,
    Task,
    needing_main_test,
)
from pulsecrete_train.data.samples import Samples

# How far past the training range an estimate is still given, as a share of that range.
MARGIN = 0.15


def physical_envelope(task: Task, columns: tuple[Column, ...]) -> Envelope:
    """What could be concrete at all, and could be trained on."""
    task = needing_main_test(task)
    required = {column.name for column in task.inputs if column.empty == "required"}
    inputs = []
    for column in columns:
        low, high = column.limits
        limits = (max(low, -sys.float_info.max), min(high, sys.float_info.max))  # JSON has no inf
        codes = {names[0]: code for code, names in enumerate(column.categories)}
        empty = "required" if column.name in required else column.empty
        inputs.append(
            Input(column.name, column.unit, column.description, empty, limits, limits, codes)
        )
    derived = [
        Derived(c.name, c.unit, c.sum_of, c.divided_by, c.limits, c.limits)
        for c in task.combinations
    ]
    required_any = tuple(column.name for column in columns if column.name in task.required_any)
    return Envelope(tuple(inputs), tuple(derived), required_any)


def plausible(samples: Samples) -> Samples:
    """The rows that could be concrete. No model is fitted to the others."""
    status = physical_envelope(samples.task, samples.inputs).status(samples.features)
    return samples.take(status != OUTSIDE_LIMITS)


def seen_envelope(samples: Samples, margin: float = MARGIN) -> Envelope:
    """The samples' own ranges, with limits a margin beyond them."""
    physical = physical_envelope(samples.task, samples.inputs)
    quantities = physical.quantities(samples.features).T
    inputs = zip(physical.inputs, quantities[: len(physical.inputs)], strict=True)
    derived = zip(physical.derived, quantities[len(physical.inputs) :], strict=True)
    return Envelope(
        tuple(_seen_input(entry, values, margin) for entry, values in inputs),
        tuple(_seen_derived(entry, values, margin) for entry, values in derived),
        physical.required_any,
    )


def taking_rebound_alone(envelope: Envelope, task: Task) -> Envelope:
    """The envelope, with a velocity needed only where there is no rebound number."""
    inputs = (
        msgspec.structs.replace(entry, empty="unknown")
        if entry.name in task.required_any
        else entry
        for entry in envelope.inputs
    )
    return Envelope(tuple(inputs), envelope.derived, task.required_any)


def _seen_input(entry: Input, values: Floats, margin: float) -> Input:
    values = values[~np.isnan(values)]
    if not len(values):  # possible in one fold of a table
        return entry
    seen = (float(values.min()), float(values.max()))
    codes = {name: code for name, code in entry.categories.items() if code in values}
    limits = seen if codes else _widened(seen, entry.limits, margin * (seen[1] - seen[0]))
    return msgspec.structs.replace(entry, range=seen, limits=limits, categories=codes)


def _seen_derived(entry: Derived, values: Floats, margin: float) -> Derived:
    seen = (float(np.floor(values.min() * 1e3) / 1e3), float(np.ceil(values.max() * 1e3) / 1e3))
    # A plant's mixes all weigh nearly the same, so the margin scales with the physical range.
    margin *= (entry.limits[1] - entry.limits[0]) / 2
    return msgspec.structs.replace(entry, range=seen, limits=_widened(seen, entry.limits, margin))


def _widened(seen: Interval, physical: Interval, margin: float) -> Interval:
    low, high = seen
    lowest, highest = (float(f"{edge:.4g}") for edge in (low - margin, high + margin))
    # Half the smallest amount or age seen is as far as "somewhat outside" goes.
    if low > 0:
        lowest = max(lowest, low / 2)
    return min(low, max(lowest, physical[0])), max(high, min(highest, physical[1]))
