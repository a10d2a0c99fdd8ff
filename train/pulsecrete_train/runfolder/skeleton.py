"""The skops file that holds an estimator, apart from its boosters and networks.

skops names a class by its module. Our own are renamed on the way out and on the way in, so that
moving one never strands a run.
"""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import skops.io
from sklearn.base import BaseEstimator

from pulsecrete.core.api import InputError
from pulsecrete_train.estimators.stored_names import STORED_CLASSES, STORED_PATHS

_SCHEMA = "schema.json"
_STORED_MODULE = "pulsecrete"
# Beyond skops's own list. None of these runs anything that the file names.
_TRUSTED_LIBRARY_TYPES = [
    "collections.OrderedDict",
    "collections.defaultdict",
    "lightgbm.sklearn.LGBMRegressor",
    "numpy.dtype",
    "sklearn._loss._loss.CyAbsoluteError",
    "sklearn._loss._loss.CyHalfSquaredError",
    "sklearn._loss._loss.CyHuberLoss",
    "sklearn._loss._loss.CyPinballLoss",
    "sklearn.model_selection._split.KFold",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
]


def write_skeleton(estimator: BaseEstimator, path: Path) -> None:
    """Write the estimator, with our classes under their stored names."""
    stored_names = {now: stored for stored, now in _present_paths().items()}
    content = skops.io.dumps(estimator)
    if foreign := _foreign_types(content):
        raise InputError(f"A run could not be opened again, as it would hold {foreign}.")
    path.write_bytes(_renamed(content, stored_names, ZIP_DEFLATED))


def read_skeleton(path: Path, earlier_names: Mapping[str, str]) -> BaseEstimator:
    """Read trusted types only. `earlier_names` maps an older format's names to stored names."""
    paths = _present_paths()
    paths |= {old: paths[f"{_STORED_MODULE}.{name}"] for old, name in earlier_names.items()}
    content = _renamed(path.read_bytes(), paths)
    if foreign := _foreign_types(content):
        raise InputError(f"{path} holds types that no recipe makes, and is not opened: {foreign}")
    return skops.io.loads(content, trusted=_trusted_types())


def _trusted_types() -> list[str]:
    return [*_TRUSTED_LIBRARY_TYPES, *_present_paths().values()]


def _foreign_types(content: bytes) -> list[str]:
    return sorted(set(skops.io.get_untrusted_types(data=content)) - set(_trusted_types()))


def _present_paths() -> dict[str, str]:
    """Where each of our classes is now, by what the file calls it."""
    imported = {name: f"{cls.__module__}.{cls.__name__}" for name, cls in STORED_CLASSES.items()}
    return {f"{_STORED_MODULE}.{name}": path for name, path in (imported | STORED_PATHS).items()}


def _renamed(content: bytes, names: Mapping[str, str], compression: int = ZIP_STORED) -> bytes:
    """A skops file, with some of its classes under other dotted names."""

    def rename(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(node.get("__module__"), str):
            name = f"{node['__module__']}.{node['__class__']}"
            if name in names:
                node["__module__"], node["__class__"] = names[name].rsplit(".", 1)
        return node

    result = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as source, ZipFile(result, "w", compression) as target:
        schema = json.loads(source.read(_SCHEMA), object_hook=rename)
        target.writestr(_SCHEMA, json.dumps(schema))
        for member in source.namelist():
            if member != _SCHEMA:
                target.writestr(member, source.read(member))
    return result.getvalue()
