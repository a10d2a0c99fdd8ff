"""The record's plant, as the Design, Mix and Score pages use it."""

from functools import lru_cache
from typing import NamedTuple

import msgspec
from flask import current_app

from pulsecrete import Model
from pulsecrete.core.api import InputError
from pulsecrete.plants.api import Batches, Plant
from pulsecrete_devices.record.plants import StoredBatches
from pulsecrete_devices.web.context import station

USUAL_MODEL = "rac"


class KeptPlant(NamedTuple):
    name: str
    batches: StoredBatches
    site: Plant | None  # None if this model refuses the batches
    refusal: InputError | None = None


def plants_model() -> str:
    """The name of the model that the plant was last designed with, if that is still offered."""
    name = station().record.plant.fields().get("model", "")
    return name if name in current_app.config["MODELS"].of_mixes() else USUAL_MODEL


def kept_plant(model: Model) -> KeptPlant | None:
    """None if the record has no batches, or the model is not one of mixes."""
    queries = station().record.plant
    batches = queries.batches() if model.task.has_mix_amounts else None
    if batches is None:
        return None
    name = queries.fields().get("plant", "")
    try:
        return KeptPlant(name, batches, calibrated(model, batches.results))
    except InputError as error:
        return KeptPlant(name, batches, None, error)


@lru_cache(maxsize=2)
def calibrated(model: Model, results: str) -> Plant:
    return Plant(model.file, msgspec.json.decode(results, type=Batches))
