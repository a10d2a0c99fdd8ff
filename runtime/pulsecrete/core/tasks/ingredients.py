"""The columns of a mix: its amounts, and the shares and ratios that may stand in for them."""

from msgspec.structs import replace

from pulsecrete.core.columns import Column, amount
from pulsecrete.core.units import OF_BINDER, OF_CEMENT, PERCENT

CEMENT = amount("cement", "cement", (50, 1200), "required")
WATER = replace(
    amount("water", "effective water, without what the aggregate absorbs", (50, 400), "required"),
    also_in="l/m3",
)
NCA = amount("nca", "natural coarse aggregate", (0, 2000), "required")
RCA = amount("rca", "recycled coarse aggregate", (0, 2000), "required")
NFA = amount("nfa", "natural fine aggregate", (0, 2000), "required")
RFA = amount("rfa", "recycled fine aggregate", (0, 2000), "none")
FLY_ASH = amount("fly_ash", "fly ash", (0, 600), "none")
SILICA_FUME = amount("silica_fume", "silica fume", (0, 300), "none")
SLAG = amount("slag", "ground blast-furnace slag", (0, 600), "none")
SUPERPLASTICIZER = amount("superplasticizer", "superplasticizer", (0, 60), "none")
AGGREGATES = (NCA, RCA, NFA, RFA)
ADDITIONS = (FLY_ASH, SILICA_FUME, SLAG)
AMOUNTS = (CEMENT, WATER, *AGGREGATES, *ADDITIONS, SUPERPLASTICIZER)
USUAL_DENSITIES = {
    "cement": 3150,
    "water": 1000,
    "nca": 2680,
    "rca": 2450,
    "nfa": 2630,
    "rfa": 2300,
    "fly_ash": 2300,
    "silica_fume": 2200,
    "slag": 2900,
    "superplasticizer": 1100,
}


def _helper(name: str, unit: str, label: str, most: float, of: str = "") -> Column:
    return Column(name, unit, label, (0, most), stands_in_for=of)


def _share(ingredient: Column, unit: str, suffix: str) -> Column:
    label = f"{ingredient.label} as a {suffix.replace('_', ' ').replace('percent', 'percentage')}"
    return _helper(f"{ingredient.name}_{suffix}", unit, label, 100, ingredient.name)


def _absorption(aggregate: Column) -> Column:
    label = f"absorption of the {aggregate.label}"
    return _helper(f"{aggregate.name}_absorption", PERCENT, label, 30)


BINDER = _helper("total_binder", "kg/m3", "total binder", 1500)
WATER_BINDER = _helper("water_binder_ratio", "", "water/binder ratio", 2, WATER.name)
WATER_CEMENT = _helper("water_cement_ratio", "", "water/cement ratio", 4, WATER.name)
TOTAL_WATER = replace(
    _helper("total_water", "kg/m3", "total water", 600, WATER.name), also_in="l/m3"
)
ABSORBED_WATER = replace(_helper("absorbed_water", "kg/m3", "absorbed water", 300), also_in="l/m3")

# Each by its ingredient's name.
_DOSED = (*ADDITIONS, SUPERPLASTICIZER)
SHARE_OF_BINDER = {c.name: _share(c, OF_BINDER, "percent_of_binder") for c in _DOSED}
SHARE_OF_CEMENT = {c.name: _share(c, OF_CEMENT, "percent_of_cement") for c in _DOSED}
BARE_SHARE = {c.name: _share(c, PERCENT, "percent") for c in (*_DOSED, RCA, RFA)}
ABSORPTION = {c.name: _absorption(c) for c in AGGREGATES}

HELPERS = (
    BINDER,
    WATER_BINDER,
    WATER_CEMENT,
    TOTAL_WATER,
    ABSORBED_WATER,
    *SHARE_OF_BINDER.values(),
    *SHARE_OF_CEMENT.values(),
    *BARE_SHARE.values(),
    *ABSORPTION.values(),
)
