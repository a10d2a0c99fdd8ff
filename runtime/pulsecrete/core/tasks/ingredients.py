"""The columns of a mix: its amounts, and the shares and ratios that may stand in for them."""

from msgspec.structs import replace

from pulsecrete.core.columns import Column, amount
from pulsecrete.core.units import OF_BINDER, OF_CEMENT, PERCENT

CEMENT = amount(
    "cement", "cement", (50, 1200), "required", "opc, portland cement, ordinary portland cement"
)
WATER = replace(
    amount(
        "water",
        "effective water, without what the aggregate absorbs",
        (50, 400),
        "required",
        "effective water, water effective, free water, water free, net water, water net, "
        "w effective",
    ),
    also_in="l/m3",
    prevails_with="eff|free|net",
)
NCA = amount(
    "nca",
    "natural coarse aggregate",
    (0, 2000),
    "required",
    "natural coarse aggregate, natural coarse, coarse aggregate, coarse natural aggregate, "
    "aggregate coarse, gravel, ca",
)
RCA = amount(
    "rca",
    "recycled coarse aggregate",
    (0, 2000),
    "required",
    "recycled coarse aggregate, recycled coarse, coarse recycled aggregate, "
    "recycled concrete aggregate",
)
NFA = amount(
    "nfa",
    "natural fine aggregate",
    (0, 2000),
    "required",
    "natural fine aggregate, natural fine, fine aggregate, fine natural aggregate, "
    "aggregate fine, sand, natural sand, river sand, fa",
)
RFA = amount(
    "rfa",
    "recycled fine aggregate",
    (0, 2000),
    "none",
    "recycled fine aggregate, recycled fine, fine recycled aggregate, recycled sand",
)
FLY_ASH = amount(
    "fly_ash", "fly ash", (0, 600), "none", "pfa, fa, pulverised fuel ash, pulverized fuel ash"
)
SILICA_FUME = amount("silica_fume", "silica fume", (0, 300), "none", "sf, microsilica, ms")
SLAG = amount(
    "slag",
    "ground blast-furnace slag",
    (0, 600),
    "none",
    "ggbs, ggbfs, gbfs, bfs, blast furnace slag, ground granulated blast furnace slag",
)
SUPERPLASTICIZER = amount(
    "superplasticizer",
    "superplasticizer",
    (0, 60),
    "none",
    "sp, superplastic, hrwr, hrwra, high range water reducer",
)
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


def _helper(name: str, unit: str, label: str, most: float, aliases: str, of: str = "") -> Column:
    return Column(
        name, unit, label, (0, most), aliases=aliases, changes_strength=False, stands_in_for=of
    )


def _share(ingredient: Column, unit: str, suffix: str) -> Column:
    aliases = f"{ingredient.label}, {ingredient.name}, {ingredient.aliases}"
    label = f"{ingredient.label} as a {suffix.replace('_', ' ').replace('percent', 'percentage')}"
    return _helper(f"{ingredient.name}_{suffix}", unit, label, 100, aliases, ingredient.name)


def _absorption(aggregate: Column) -> Column:
    names = [aggregate.name, *aggregate.aliases.split(", ")]
    if aggregate == RCA:
        names += ["ra", "recycled aggregate"]
    words = ("absorption", "water absorption", "absorption capacity", "wa", "abs")
    aliases = ", ".join(f"{name} {word}, {word} {name}" for name in names for word in words)
    label = f"absorption of the {aggregate.label}"
    return _helper(f"{aggregate.name}_absorption", PERCENT, label, 30, aliases)


BINDER = _helper(
    "total_binder",
    "kg/m3",
    "total binder",
    1500,
    "binder, cementitious, total cementitious, cementitious material, total cementitious material",
)
WATER_BINDER = _helper(
    "water_binder_ratio",
    "",
    "water/binder ratio",
    2,
    "w/b, w/b ratio, water binder, water to binder ratio, w/cm, w/cm ratio, effective w/b, "
    "w/b effective, effective w/b ratio, effective water binder ratio, water cementitious ratio",
    WATER.name,
)
WATER_CEMENT = _helper(
    "water_cement_ratio",
    "",
    "water/cement ratio",
    4,
    "w/c, w/c ratio, water cement, water to cement ratio, effective w/c, w/c effective, "
    "effective w/c ratio, effective water cement ratio, free w/c, free w/c ratio, w effective/c",
    WATER.name,
)
TOTAL_WATER = replace(
    _helper("total_water", "kg/m3", "total water", 600, "water total, gross water", WATER.name),
    also_in="l/m3",
)
ABSORBED_WATER = replace(
    _helper(
        "absorbed_water",
        "kg/m3",
        "absorbed water",
        300,
        "water absorbed, absorption water, compensation water",
    ),
    also_in="l/m3",
)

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
