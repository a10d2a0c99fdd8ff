"""The names of this layer that the other packages may use."""

from pulsecrete.plants.batch_sheets import batch_form, read_batches
from pulsecrete.plants.batches import Batches, BatchResult
from pulsecrete.plants.design.designing import USUAL_AIR, Brief, basis_of, design_mix, require_mixes
from pulsecrete.plants.design.limits import LIMITED, STANDARD_AGE
from pulsecrete.plants.design.materials import (
    MATERIAL,
    MATERIALS_TABLE,
    materials_of,
    read_materials,
)
from pulsecrete.plants.design.quantities import (
    EQUIVALENT_RATIO,
    EQUIVALENT_WATER,
    MATERIALS,
    RECYCLED_SHARE,
    SHARES_OF_BINDER,
    Quantity,
    signs_of_a_real_mix,
)
from pulsecrete.plants.design.result import Design, Mix, OutOfReachError
from pulsecrete.plants.design.sweeps import COARSE, replaced, varied
from pulsecrete.plants.design.target import CLASS_NAMES, STRENGTH, target_of
from pulsecrete.plants.plant import Plant

__all__ = [
    "CLASS_NAMES",
    "COARSE",
    "EQUIVALENT_RATIO",
    "EQUIVALENT_WATER",
    "LIMITED",
    "MATERIAL",
    "MATERIALS",
    "MATERIALS_TABLE",
    "RECYCLED_SHARE",
    "SHARES_OF_BINDER",
    "STANDARD_AGE",
    "STRENGTH",
    "USUAL_AIR",
    "BatchResult",
    "Batches",
    "Brief",
    "Design",
    "Mix",
    "OutOfReachError",
    "Plant",
    "Quantity",
    "basis_of",
    "batch_form",
    "design_mix",
    "materials_of",
    "read_batches",
    "read_materials",
    "replaced",
    "require_mixes",
    "signs_of_a_real_mix",
    "target_of",
    "varied",
]
