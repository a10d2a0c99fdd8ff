"""What a recipe is given, and how one is chosen, set up and fitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from pulsecrete.errors import InputError, PulsecreteError
from pulsecrete.tasks import CUSTOM, TASKS
from pulsecrete.tasks.columns import Column
from pulsecrete_train.compute.hardware import check_device
from pulsecrete_train.data.envelopes import plausible
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.encoder import Encoder
from pulsecrete_train.estimators.single_precision import SinglePrecision


@dataclass(frozen=True)
class Context:
    """Where a recipe is used. `inputs` is None for a meta-learner, which sees predictions."""

    inputs: tuple[Column, ...] | None
    seed: int = 0
    device: str = "cpu"
    in_stack: bool = False

    def task_and_names(self) -> tuple[str, tuple[str, ...]]:
        """The task that these inputs belong to, and their names."""
        if self.inputs is None:
            raise InputError(
                "This recipe works on physical inputs, so it cannot be a meta-learner."
            )
        owners = (name for name, task in TASKS.items() if set(self.inputs) <= set(task.inputs))
        return next(owners, CUSTOM), tuple(column.name for column in self.inputs)

    def pipeline(self, scaler: BaseEstimator | None, model: BaseEstimator) -> Pipeline:
        """The model behind the steps that turn this context's columns into plain numbers."""
        if self.inputs is None:
            first = ("round", SinglePrecision())
        else:
            first = ("encode", Encoder(tuple(i for i, c in enumerate(self.inputs) if c.categories)))
        return Pipeline([first, *([("scale", scaler)] if scaler else []), ("model", model)])


Builder = Callable[..., BaseEstimator]
RECIPES: dict[str, Builder] = {}


def recipe(name: str) -> Callable[[Builder], Builder]:
    """Register `build(context, **settings)` under a name."""

    def register(build: Builder) -> Builder:
        RECIPES[name] = build
        return build

    return register


def build(name: str, context: Context, settings: Mapping[str, Any]) -> BaseEstimator:
    """The unfitted estimator of a named recipe."""
    if name not in RECIPES:
        raise InputError(f"There is no recipe {name!r}. The recipes: {', '.join(sorted(RECIPES))}.")
    return RECIPES[name](context, **settings)


def configured(model: BaseEstimator, settings: Mapping[str, Any]) -> BaseEstimator:
    """The model with the user's settings. The boosting libraries would accept a misspelt one."""
    known = model.get_params()
    for name in settings.keys() - known.keys():
        raise InputError(f"There is no setting {name!r} here. The settings: {', '.join(known)}.")
    return model.set_params(**settings)


@dataclass(frozen=True)
class Recipe:
    """A recipe's name with the user's choices."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    device: str = "auto"
    grid: dict[str, list[Any]] = field(default_factory=dict)  # settings for `tuned` to choose

    def build(self, inputs: tuple[Column, ...]) -> BaseEstimator:
        """The unfitted estimator, which takes raw inputs in this order."""
        check_device(self.device)
        if not 0 <= self.seed < 2**31:
            raise InputError("The seed must be from 0 to 2147483647.")
        return build(self.name, Context(inputs, self.seed, self.device), self.settings)

    def fit(self, samples: Samples) -> BaseEstimator:
        """The estimator, fitted to the plausible rows."""
        estimator, rows = self.build(samples.inputs), plausible(samples)
        groups = {"groups": rows.study} if has_fit_parameter(estimator, "groups") else {}
        try:
            with threadpool_limits(1):  # so that the number of cores does not change the model
                return estimator.fit(rows.features, rows.measured, **groups)
        except PulsecreteError:
            raise
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{self.name} cannot be fitted to {len(rows)} rows: {error}"
            ) from error
