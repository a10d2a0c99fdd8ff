"""The names of this layer that the other packages may use."""

from pulsecrete.calibration.reach import STANDARD_AGE
from pulsecrete.plants.batch_sheets import batch_form, read_batches
from pulsecrete.plants.batches import Batches, BatchResult
from pulsecrete.plants.design.designing import USUAL_AIR, require_mixes
from pulsecrete.plants.design.exposure import exposure_of
from pulsecrete.plants.design.limits import LIMITED
from pulsecrete.plants.design.materials import MATERIAL, MATERIALS_TABLE, PRODUCT, read_materials
from pulsecrete.plants.design.quantities import MATERIALS, RECYCLED_SHARE, spreads_of
from pulsecrete.plants.design.result import Design, Mix, OutOfReachError
from pulsecrete.plants.design.sweeps import COARSE, replaced, varied
from pulsecrete.plants.design.target import CLASS_NAMES, STRENGTH
from pulsecrete.plants.history import PastResult
from pulsecrete.plants.mix_page import MixPage, mix_page
from pulsecrete.plants.plant import Plant
