"""`best`: the recipe with the least error on unseen studies.

Three things lower that error: log strength on physical terms, a level for each study, and weighing
a study by the root of its size. Boosted trees, stacks and blends with this model do no better.
"""

from typing import Any

from sklearn.base import BaseEstimator

from pulsecrete_train.estimators.rebound_model import mixed_model_for
from pulsecrete_train.recipes.registry import Context, configured, recipe


@recipe("best")
def best(context: Context, **settings: Any) -> BaseEstimator:
    return configured(mixed_model_for(context.task, context.input_names()), settings)
