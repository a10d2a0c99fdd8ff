"""Bring what a run of format version 1 holds up to date, in memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from pulsecrete.core.api import Floats
from pulsecrete_train.estimators.encoder import Encoder
from pulsecrete_train.estimators.parts import parts_of
from pulsecrete_train.estimators.physical_terms import PhysicalTerms

# Version 1 named each class by the module that held it then.
CLASS_NAMES = {
    "pulsecrete_train.networks.regressor.NetworkRegressor": "network",
    "pulsecrete_train.recipes.best.MixedModel": "mixed-model",
    "pulsecrete_train.recipes.clusters.ClusterLabel": "cluster-label",
    "pulsecrete_train.recipes.own_lab.GaussianProcess": "gaussian-process",
    "pulsecrete_train.recipes.own_lab.MixColumns": "mix-columns",
    "pulsecrete_train.recipes.physics.PhysicalTerms": "physical-terms",
    "pulsecrete_train.recipes.stack.WeightedAverage": "weighted-average",
    "pulsecrete_train.recipes.steps.Encoder": "encoder",
    "pulsecrete_train.recipes.steps.SinglePrecision": "single-precision",
    "pulsecrete_train.recipes.trees.OrderFreeXGBRegressor": "order-free-xgboost",
}
_BELOW_EVERY_CODE = -1


def migrate(estimator: BaseEstimator) -> None:
    """Give the fitted parts the attributes that they have today."""
    for encoder in parts_of(estimator, Encoder):
        if hasattr(encoder, "fill_"):  # a stack also holds unfitted ones, as its settings
            _migrate_encoder(encoder)
    for terms in parts_of(estimator, PhysicalTerms):
        terms.term_names_ = terms.all_term_names()


def _migrate_encoder(encoder: Encoder) -> None:
    """Version 1 stored plain arrays. Fitting to rows built from them gives the same encoder."""
    rows = _equivalent_rows(vars(encoder))
    for name in ("fill_", "level_columns_", "level_codes_"):
        delattr(encoder, name)
    encoder.fit(rows)


def _equivalent_rows(stored: Mapping[str, Any]) -> Floats:
    """Rows of the fill values, each with one other cell: a number, a level or a gap."""
    fill = stored["fill_"]
    cells = [(column, np.nextafter(fill[column], np.inf)) for column in stored["numbers_"]]
    cells += [(column, np.nan) for column in stored["gaps_"]]
    for column in np.unique(stored["level_columns_"]):
        codes = stored["level_codes_"][stored["level_columns_"] == column]
        cells += [(column, code) for code in codes]
        if fill[column] in codes:  # the first level has no column, so it was not stored
            cells.append((column, _BELOW_EVERY_CODE))
    # The spare rows keep each fill value its column's median, and its commonest value.
    rows = np.tile(fill, (len(cells) + 2, 1))
    for row, (column, value) in enumerate(cells):
        rows[row, column] = value
    return rows
