"""The tasks: each model's inputs, their units and their physical limits, for all stages."""

from msgspec import Struct

from pulsecrete.columns import Column, Empty, Interval, label


class Combination(Struct, frozen=True):
    """A sum of inputs, or a ratio of two sums, that has limits of its own."""

    name: str
    unit: str
    limits: Interval
    sum_of: tuple[str, ...]
    divided_by: tuple[str, ...] = ()


class Task(Struct, frozen=True):
    """A kind of estimate. `helpers` are read too, to derive or check the inputs."""

    name: str
    summary: str
    inputs: tuple[Column, ...]
    helpers: tuple[Column, ...] = ()
    combinations: tuple[Combination, ...] = ()

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.inputs + self.helpers


VELOCITY = Column(
    "velocity_m_s",
    "m/s",
    "pulse velocity",
    limits=(900, 6500),
    empty="required",
    aliases="velocity, upv, vp, v, vel, pulse velocity, ultrasonic pulse velocity, pulse speed, "
    "ultrasonic velocity, p wave velocity, wave velocity, upv velocity, pwv, sound velocity",
)


def _age(empty: Empty) -> Column:
    return Column(
        "age_days",
        "days",
        "age at testing",
        (0.25, 55_000),
        empty,
        "age, curing age, curing time, curing period, structure age",
    )


def _amount(name: str, description: str, limits: Interval, empty: Empty, aliases: str) -> Column:
    return Column(name, "kg/m3", description, limits, empty, aliases)


UPV = Task(
    "upv",
    "Strength of normal-weight concrete from ultrasonic pulse velocity",
    inputs=(
        VELOCITY,
        _age("unknown"),
        Column(
            "water_cement_ratio",
            description="water/cement ratio by mass",
            limits=(0.15, 1.5),
            aliases="w/c, w/c ratio, water cement, water to cement ratio, w/cm, w/cm ratio",
        ),
        Column(
            "max_aggregate_mm",
            "mm",
            "maximum aggregate size",
            limits=(2, 150),
            aliases="max aggregate, max aggregate size, maximum aggregate, maximum aggregate size, "
            "aggregate size, max agg, max agg size, dmax, msa",
        ),
        Column(
            "design_strength_mpa",
            "MPa",
            "specified strength",
            limits=(5, 200),
            aliases="design strength, specified strength, nominal strength, design fc, design fck",
        ),
        Column(
            "frequency_khz", "kHz", "transducer frequency", (10, 1000), aliases="frequency, freq"
        ),
        Column(
            "transmission",
            description="transducer arrangement",
            aliases="transmission mode, transmission type, arrangement, test type",
            categories=(("direct",), ("semi-direct",), ("indirect", "surface")),
        ),
        Column(
            "in_situ",
            description="read on a structure, not in a laboratory",
            categories=(("false", "no", "n", "0"), ("true", "yes", "y", "1")),
        ),
    ),
    helpers=(
        Column(
            "path_mm",
            "mm",
            "path length",
            limits=(20, 20_000),
            aliases="path, path length, length, distance, l",
            changes_strength=False,
        ),
        Column(
            "time_us",
            "us",
            "transit time",
            limits=(3, 25_000),
            aliases="time, transit time, travel time, pulse time, time of flight, tof, t",
            changes_strength=False,
        ),
        Column(
            "zero_offset_us",
            "us",
            "the instrument's zero offset",
            limits=(-50, 100),
            aliases="zero offset, time offset, zero time, t0",
        ),
        label("concrete_type", "type of concrete"),
    ),
)

_RAC_AMOUNTS = (
    _amount(
        "cement", "cement", (50, 1200), "required", "opc, portland cement, ordinary portland cement"
    ),
    _amount(
        "water",
        "effective water, without what the aggregate absorbs",
        (50, 400),
        "required",
        "effective water, eff water, free water",
    ),
    _amount(
        "nca",
        "natural coarse aggregate",
        (0, 2000),
        "required",
        "natural coarse aggregate, natural coarse, coarse aggregate, gravel",
    ),
    _amount(
        "rca",
        "recycled coarse aggregate",
        (0, 2000),
        "required",
        "recycled coarse aggregate, recycled coarse, recycled concrete aggregate",
    ),
    _amount(
        "nfa",
        "natural fine aggregate",
        (0, 2000),
        "required",
        "natural fine aggregate, natural fine, fine aggregate, sand, natural sand, fa",
    ),
    _amount(
        "rfa",
        "recycled fine aggregate",
        (0, 2000),
        "none",
        "recycled fine aggregate, recycled fine, recycled sand",
    ),
    _amount(
        "fly_ash", "fly ash", (0, 600), "none", "pfa, fa, pulverised fuel ash, pulverized fuel ash"
    ),
    _amount("silica_fume", "silica fume", (0, 300), "none", "sf, microsilica"),
    _amount(
        "slag",
        "ground blast-furnace slag",
        (0, 600),
        "none",
        "ggbs, ggbfs, gbfs, bfs, blast furnace slag, ground granulated blast furnace slag",
    ),
    _amount(
        "superplasticizer",
        "superplasticizer",
        (0, 60),
        "none",
        "sp, superplasticiser, hrwr, hrwra, high range water reducer",
    ),
)
BINDERS = ("cement", "fly_ash", "silica_fume", "slag")

RAC = Task(
    "rac",
    "Strength of recycled-aggregate concrete from its mix (water is effective water)",
    inputs=(*_RAC_AMOUNTS, _age("required")),
    combinations=(
        Combination("total mass", "kg/m3", (1900, 2800), tuple(c.name for c in _RAC_AMOUNTS)),
        Combination("water/binder ratio", "", (0.14, 2.0), ("water",), BINDERS),
    ),
)

LWAC = Task(
    "lwac",
    "Strength of lightweight-aggregate concrete from its making and its pulse velocity",
    inputs=(
        _amount(
            "fixed_density",
            "the mix's target density",
            (800, 2200),
            "required",
            "lwac fixed density, target density",
        ),
        _amount(
            "particle_density",
            "particle density of the lightweight aggregate",
            (100, 2000),
            "required",
            "lwa particle density",
        ),
        Column("laying_time_min", "min", "laying time", (0, 480), "required", "laying time"),
        Column("vibration_time_s", "s", "vibration time", (0, 600), "required", "vibration time"),
        _amount(
            "dry_density",
            "measured dry density",
            (600, 2700),
            "required",
            "experimental dry density",
        ),
        VELOCITY,
        Column(
            "segregation_index",
            description="a segment's velocity over its specimen's mean",
            limits=(0.5, 1.5),
            empty="required",
            aliases="si",
        ),
    ),
    helpers=(label("specimen", "specimen id"),),
)

TASKS = {task.name: task for task in (UPV, RAC, LWAC)}
CUSTOM = "custom"


def custom_task(input_names: list[str]) -> Task:
    """The task of a table that is none of the above: plain numbers, with gaps allowed."""
    inputs = tuple(Column(name) for name in input_names)
    return Task(CUSTOM, "Strength from the numeric columns of a user's own table", inputs)
