"""Find what an estimator holds."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator

Part = TypeVar("Part")


def parts_of(estimator: BaseEstimator, kind: type[Part]) -> list[Part]:
    """Everything of one type in an estimator, itself included, once each.

    Runs number their files in this order.
    """
    return [value for value in _walk(estimator, set()) if isinstance(value, kind)]


def _walk(value: Any, seen: set[int]) -> Iterator[Any]:
    if id(value) in seen:
        return
    seen.add(id(value))
    yield value
    for item in _contents(value):
        yield from _walk(item, seen)


def _contents(value: Any) -> list[Any]:
    if isinstance(value, BaseEstimator):
        return _contents(vars(value))
    if isinstance(value, dict):
        return [value[key] for key in sorted(value, key=str)]
    if isinstance(value, np.ndarray) and value.dtype == object:
        return value.ravel().tolist()
    if isinstance(value, list | tuple):
        return list(value)
    return []
