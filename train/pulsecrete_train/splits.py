"""Ways to hold rows out."""

from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit

from pulsecrete.arrays import Ints
from pulsecrete.errors import InputError
from pulsecrete_train.data.samples import Samples

FOLDS = 5
FEWEST_ROWS = 20


class Splits(NamedTuple):
    """Pairs of training and test rows, and how they were drawn."""

    kind: str
    method: str
    pairs: list[tuple[Ints, Ints]]


def make_splits(samples: Samples, kind: str, seed: int = 0, count: int | None = None) -> Splits:
    """`count` splits of one kind: "random" or "study"."""
    if len(samples) < FEWEST_ROWS:
        raise InputError(
            f"{len(samples)} rows are too few to fit a model and measure its error. "
            f"It takes {FEWEST_ROWS} at the least."
        )
    if count is not None and not 2 <= count <= len(samples):
        raise InputError("The number of folds must be from 2 to the number of rows.")
    count = count or FOLDS
    if kind == "random":
        pairs = KFold(count, shuffle=True, random_state=seed).split(samples.features)
        return Splits(kind, f"{count} folds of random rows", list(pairs))
    by_study = _by_study(samples, count)
    return Splits(kind, f"{len(by_study)} folds of unseen studies", by_study)


def honest_kind(samples: Samples) -> str:
    """The split that a new user's error is like: unseen studies, where there are any."""
    return "study" if samples.studies > 1 else "random"


def _by_study(samples: Samples, count: int) -> list[tuple[Ints, Ints]]:
    if samples.studies < 2:
        raise InputError("A split by study needs a study column with two or more studies.")
    published = samples.fold_of_study or {}
    folds = [published.get(study) for study in samples.study]
    if None not in folds and len(set(folds)) == count:
        return list(PredefinedSplit(np.array(folds)).split())
    return list(
        GroupKFold(min(count, samples.studies)).split(samples.features, groups=samples.study)
    )
