"""Bring what a run of format version 1 holds up to date, in memory."""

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
