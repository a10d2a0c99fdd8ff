"""The names by which runs know our classes, wherever their code stands."""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)

STORED_CLASSES: dict[str, type] = {}
# Classes that are imported only for a run that holds them, as their library may not load.
STORED_PATHS = {
    "order-free-xgboost": "pulsecrete_train.estimators.order_free_xgboost.OrderFreeXGBRegressor"
}


def stored_as(name: str) -> Callable[[Class], Class]:
    """Let runs hold the class. Its name and its attributes are then part of the run format.

    Anyone's run may set those attributes, so the class must run nothing that they name.
    """

    def register(cls: Class) -> Class:
        if name in STORED_CLASSES:
            raise ValueError(f"{STORED_CLASSES[name].__name__} is already stored as {name!r}.")
        STORED_CLASSES[name] = cls
        return cls

    return register
