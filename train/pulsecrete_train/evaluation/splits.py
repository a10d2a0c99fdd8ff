"""Ways to hold rows out."""

from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, ShuffleSplit

from pulsecrete.core.api import InputError, Ints
from pulsecrete_train.data.mixes import has_repeats, mixes
from pulsecrete_train.data.samples import Samples

FOLDS = 5
MONTE_CARLO_SPLITS = 10
FEWEST_ROWS = 20

Pairs = list[tuple[Ints, Ints]]


class Splits(NamedTuple):
    """Pairs of training and test rows, and how they were drawn."""

    kind: str
    method: str
    pairs: Pairs


def make_splits(samples: Samples, kind: str, seed: int = 0, count: int | None = None) -> Splits:
    """`count` splits of one kind: random, monte-carlo, mix or study."""
    if len(samples) < FEWEST_ROWS:
        raise InputError(
            f"{len(samples)} rows are too few to fit a model and measure its error. "
            f"It takes {FEWEST_ROWS} at the least."
        )
    if count is not None and not 2 <= count <= len(samples) // 2:
        raise InputError("The number of folds must be from 2 to half the number of rows.")
    rows = samples.features
    if kind == "monte-carlo":
        draws = ShuffleSplit(count or MONTE_CARLO_SPLITS, test_size=0.25, random_state=seed)
        pairs, method = list(draws.split(rows)), "random 75/25 splits"
    elif kind == "random":
        folds = KFold(count or FOLDS, shuffle=True, random_state=seed)
        pairs, method = list(folds.split(rows)), "folds of random rows"
    elif kind == "mix":
        pairs, method = _by_mix(samples, count or FOLDS, seed), "folds of unseen mixes"
    elif kind == "study":
        pairs, method = _by_study(samples, count or FOLDS), "folds of unseen studies"
    else:
        raise InputError(f"The split is random, monte-carlo, mix or study, not {kind!r}.")
    return Splits(kind, f"{len(pairs)} {method}", pairs)


def strictest_kind(samples: Samples) -> str:
    """The split that best predicts a new user's error: by study, where there are studies."""
    return "study" if samples.studies > 1 else kind_within_study(samples)


def kind_within_study(samples: Samples) -> str:
    """Unseen mixes, or random rows where each row is a mix of its own."""
    return "mix" if has_repeats(mixes(samples)) else "random"


def _by_mix(samples: Samples, count: int, seed: int) -> Pairs:
    groups = mixes(samples)
    if not groups.any():
        raise InputError("A split by mix needs two or more mixes, and these rows are all of one.")
    folds = GroupKFold(min(count, groups.max() + 1), shuffle=True, random_state=seed)
    return list(folds.split(samples.features, groups=groups))


def _by_study(samples: Samples, count: int) -> Pairs:
    if samples.studies < 2:
        raise InputError("A split by study needs a study column with two or more studies.")
    published = samples.fold_of_study or {}
    folds = [published.get(study) for study in samples.study]
    if None not in folds and len(set(folds)) == count:
        return list(PredefinedSplit(np.array(folds)).split())
    by_study = GroupKFold(min(count, samples.studies))
    return list(by_study.split(samples.features, groups=samples.study))
