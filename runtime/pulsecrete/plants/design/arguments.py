"""A design from the arguments that Python takes."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from pulsecrete.calibration.base import Calibration
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.plants.design.designing import USUAL_AIR, Brief, basis_of, design_mix, only_plant
from pulsecrete.plants.design.exposure import exposure_of
from pulsecrete.plants.design.materials import materials_of
from pulsecrete.plants.design.result import Design
from pulsecrete.plants.design.target import target_of


def design_from(
    file: ModelFile,
    sites: Sequence[Calibration],
    materials: Any,
    strength: float | str | None,
    strength_class: str | None,
    minimise: str | None,
    limits: Mapping[str, Any] | None,
    air_percent: float | None,
    exposure: str | Sequence[str] | None,
    exposure_table: str | os.PathLike[str] | None,
) -> Design:
    plant = only_plant(file, sites)
    target = target_of(strength, strength_class, basis_of(file, plant))
    air = USUAL_AIR if air_percent is None else air_percent
    exposed = exposure_of(exposure, exposure_table)
    brief = Brief(materials_of(materials), target, minimise, limits or {}, air, exposed)
    return design_mix(file, plant, brief)
