"""Join DATA arguments into one set of samples."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fspath

import numpy as np

from pulsecrete.core.api import DEFAULT_RULE, REBOUND_TEST, TASKS, InputError, shape_of, task_named
from pulsecrete.sheets.api import ReadOptions
from pulsecrete_train.data.leakage import refuse_leaks
from pulsecrete_train.data.named import NAMED_SETS
from pulsecrete_train.data.notes import BASES_DIFFER, BASIS_ASSUMED, INPUTS_FOUND, Listener
from pulsecrete_train.data.repeats import share_specimens
from pulsecrete_train.data.samples import UNSTATED_BASIS, Samples
from pulsecrete_train.data.tables import inputs_given, read_file, read_named
from pulsecrete_train.data.targets import find_task


def load_samples(
    *data: str | PathLike[str],
    task: str | None = None,
    target: str | None = None,
    basis: str | None = None,
    rule: str = DEFAULT_RULE,
    options: ReadOptions | None = None,
    keep: Sequence[str] = (),
    reserved: bool = False,
    tell: Listener = lambda note: None,
) -> Samples:
    """Read and join named sets and files, for a task or for the column `target`.

    `basis` states the specimen shape of the user's own files, and `rule` converts their cores to
    it. `keep` names columns that are known not to give the target away. `reserved` admits a
    download's reserved studies. `tell` is given a note on whatever is assumed or left out.
    """
    sources = [fspath(source) for source in data]
    options = options or ReadOptions()
    if not sources or len(set(sources)) < len(sources):
        raise InputError("Give at least one table, and each only once.")
    if (task is None) == (target is None):
        raise InputError("Give either a task or a target.")
    if task and keep:
        raise InputError("Columns can be kept only beside a target. A task names its own inputs.")
    if target and rule != DEFAULT_RULE:
        raise InputError("A rule converts cores only for a task. A target is taken as it stands.")
    if task is not None and task not in TASKS:
        raise InputError(f"There is no task {task!r}. The tasks: {', '.join(TASKS)}.")
    chosen = TASKS[task] if task else find_task(sources[0], target or "", options, keep, tell)
    if chosen.is_lightweight:
        given = inputs_given(sources[0], chosen, options)
        chosen = task_named(chosen.name, {name: {} for name in given})
    parts = {}
    for source in sources:
        if named := NAMED_SETS.get(source):
            parts[source] = read_named(named, chosen, target, options, reserved, tell)
        else:
            parts[source] = read_file(source, chosen, target, options, basis, rule, tell)
    if chosen.takes(REBOUND_TEST) and {"upv", "sonreb"} <= parts.keys():
        parts["upv"], parts["sonreb"] = share_specimens(parts["upv"], parts["sonreb"])
    samples = _without_empty_inputs(_join(parts, _shared_basis(parts, basis, tell)))
    if target:
        refuse_leaks(samples, tuple(keep))
    if target or chosen.is_lightweight:
        tell(INPUTS_FOUND(tuple(samples.names)))
    return samples


def _shared_basis(parts: dict[str, Samples], stated: str | None, tell: Listener) -> str:
    bases = {name: part.basis for name, part in parts.items() if part.basis != UNSTATED_BASIS}
    if stated:
        bases["as stated"] = stated
    if len({shape_of(basis) for basis in bases.values()}) > 1:
        found = "; ".join(f"{name}: {basis}" for name, basis in bases.items())
        raise InputError(BASES_DIFFER(found))
    if not bases:
        return UNSTATED_BASIS
    # A named set's basis says the most, as it gives the specimen's size too.
    named = {basis for name, basis in bases.items() if name in NAMED_SETS}
    shared = stated or next(iter(bases.values()))
    if len(named) == 1:
        shared = named.pop()
    elif named:  # of two sizes, so only the shape holds for all
        shared = shape_of(shared) or shared
    for name in parts:
        if name not in bases:
            tell(BASIS_ASSUMED(name, shared))
    return shared


def _join(parts: dict[str, Samples], basis: str) -> Samples:
    tables = list(parts.values())
    has_studies = any(part.studies for part in tables)
    studies, specimens = [], []
    for number, part in enumerate(tables, start=1):
        # Beside other studies, the rows of a table that name none count as one more.
        unnamed = f"table {number}" if has_studies else ""
        studies += [study or unnamed for study in part.study]
        specimens += [f"{number}/{specimen}" if specimen else "" for specimen in part.specimen]
    return Samples(
        task=tables[0].task,
        inputs=tables[0].inputs,
        features=np.vstack([part.features for part in tables]),
        measured=np.concatenate([part.measured for part in tables]),
        study=np.array(studies, dtype=object),
        specimen=np.array(specimens, dtype=object),
        basis=basis,
        credits=tuple(credit for part in tables for credit in part.credits),
        simulated=any(part.simulated for part in tables),
        fold_of_study=_published_folds(tables),
    )


def _published_folds(tables: list[Samples]) -> dict[str, int] | None:
    """A study has one fold in every table that holds it. A user's table has none."""
    if any(part.fold_of_study is None for part in tables):
        return None
    return {study: fold for part in tables for study, fold in (part.fold_of_study or {}).items()}


def _without_empty_inputs(samples: Samples) -> Samples:
    seen = [not np.isnan(column).all() for column in samples.features.T]
    inputs = tuple(column for column, kept in zip(samples.inputs, seen, strict=True) if kept)
    return replace(samples, inputs=inputs, features=samples.features[:, seen])
