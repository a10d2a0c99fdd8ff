"""Passes that put a quicker form in the place of a plain forest or network.

Unless a graph is to be plain, `no_rebound` also gives a model of readings a short branch.
"""

from pulsecrete_export.graph.builder import SpeedPass
from pulsecrete_export.speed.fused_gru import with_fused_gru
from pulsecrete_export.speed.lookup import as_lookups
from pulsecrete_export.speed.meta_forest import as_sorted_float32


def speed_passes(compact: bool = False, plain: bool = False) -> list[SpeedPass]:
    """All of them; or those that keep a file `compact`; or none, for a `plain` graph."""
    if plain:
        return []
    if compact:
        return [with_fused_gru]
    return [with_fused_gru, as_lookups, as_sorted_float32]
