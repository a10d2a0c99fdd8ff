"""Recipes: named ways to build an unfitted scikit-learn estimator for a table of raw inputs.

To add one, write a function in any module of this folder, and mark it with `@recipe`.
"""

from importlib import import_module
from pkgutil import iter_modules

from pulsecrete_train.estimators.stored_names import stored_as
from pulsecrete_train.recipes.registry import RECIPES, Context, Recipe, configured, recipe

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["RECIPES", "Context", "Recipe", "configured", "recipe", "stored_as"]
