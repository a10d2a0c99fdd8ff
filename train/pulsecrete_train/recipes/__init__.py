"""Recipes: named ways to build an unfitted scikit-learn estimator for a table of raw inputs.

To add one, write a function in one of these modules and mark it with `@recipe`.
"""

from pulsecrete_train.recipes import baselines, best, networks, own_lab, stack, trees
from pulsecrete_train.recipes.registry import RECIPES, Recipe

__all__ = ["RECIPES", "Recipe", "baselines", "best", "networks", "own_lab", "stack", "trees"]
