"""What a recipe is given, and how one is chosen, set up and fitted."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from pulsecrete.core.api import Column, InputError, PulsecreteError, Task
from pulsecrete_train.compute.hardware import check_device
from pulsecrete_train.data.envelopes import plausible
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.encoder import Encoder
from pulsecrete_train.estimators.routing import fit_with_groups, groups_of
from pulsecrete_train.estimators.single_precision import SinglePrecision


@dataclass(frozen=True)
class Context:
    """Where a recipe is used. `inputs` is None for a meta-learner, which sees predictions."""

    task: Task
    inputs: tuple[Column, ...] | None
    seed: int = 0
    device: str = "cpu"
    in_stack: bool = False

    def input_names(self) -> tuple[str, ...]:
        """For a recipe that reads its inputs by name. A meta-learner has none."""
        if self.inputs is None:
            raise InputError(
                "This recipe works on physical inputs, so it cannot be a meta-learner."
            )
        return tuple(column.name for column in self.inputs)

    def pipeline(self, scaler: BaseEstimator | None, model: BaseEstimator) -> Pipeline:
        """The model behind the steps that turn this context's columns into plain numbers."""
        steps: list[tuple[str, BaseEstimator]] = []
        if self.inputs is None:
            steps.append(("round", SinglePrecision()))
        else:
            categorical = [index for index, column in enumerate(self.inputs) if column.categories]
            steps.append(("encode", Encoder(tuple(categorical))))
        if scaler is not None:
            steps.append(("scale", scaler))
        return Pipeline([*steps, ("model", model)])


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
    for name in settings:
        if name not in known:
            raise InputError(
                f"There is no setting {name!r} here. The settings: {', '.join(known)}."
            )
    return model.set_params(**settings)


@dataclass(frozen=True)
class Recipe:
    """A recipe's name with the user's choices."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    device: str = "auto"
    grid: dict[str, list[Any]] = field(default_factory=dict)  # settings for `tuned` to choose

    def build(self, samples: Samples) -> BaseEstimator:
        """The unfitted estimator for the samples' task, which takes their raw inputs."""
        check_device(self.device)
        if not 0 <= self.seed < 2**31:
            raise InputError("The seed must be from 0 to 2147483647.")
        context = Context(samples.task, samples.inputs, self.seed, self.device)
        return build(self.name, context, self.settings)

    def fit(self, samples: Samples) -> BaseEstimator:
        """The estimator, fitted to the plausible rows."""
        estimator = self.build(samples)
        samples = plausible(samples)
        with self.fitting(samples):
            return fit_with_groups(
                estimator, samples.features, samples.measured, groups_of(samples)
            )

    @contextmanager
    def fitting(self, samples: Samples) -> Iterator[None]:
        """Keep to one thread, and turn a library's complaint into a message for the user."""
        try:
            with threadpool_limits(1):  # so that the number of cores does not change the model
                yield
        except PulsecreteError:
            raise
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{self.name} cannot be fitted to {len(samples)} rows: {error}"
            ) from error
