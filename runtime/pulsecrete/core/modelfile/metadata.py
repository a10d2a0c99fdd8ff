"""The JSON under the model file's `pulsecrete` key. docs/model-file.md describes each field."""

from msgspec import Struct

from pulsecrete.core.columns import Empty, Interval
from pulsecrete.core.modelfile.site_layout import SiteLayout, released_layout
from pulsecrete.core.modelfile.site_prior import SitePrior
from pulsecrete.core.tasks import TASKS

METADATA_KEY = "pulsecrete"
FORMAT_VERSION = 3


class Input(Struct, frozen=True):
    """One column of `features`. Past `range` a row is extrapolated, past `limits` refused."""

    name: str
    unit: str
    description: str
    empty: Empty
    range: Interval
    limits: Interval
    categories: dict[str, int] = {}


class Derived(Struct, frozen=True):
    """A sum or ratio of inputs, checked as an input is."""

    name: str
    unit: str
    sum_of: tuple[str, ...]
    divided_by: tuple[str, ...]
    range: Interval
    limits: Interval


class Bounds(Struct, frozen=True):
    """The scatter of log(measured / estimate) on held-out data, with no calibration."""

    centre: float  # the mean log strength
    exponent: float  # scatter changes with strength to this power
    base_sd: float
    unknown_sd: tuple[float, ...]  # by input, added in quadrature where it is unknown
    lower_z: float
    upper_z: float
    # Where all of these inputs are unknown, the estimate assumes carbonation. The upper bound
    # does not, and is higher by `assumed_fall`, in log strength.
    assumed: tuple[str, ...] = ()
    assumed_fall: float = 0.0
    rebound_alone: "Bounds | None" = None  # those of rows with no velocity, from version 3


class HeldOutError(Struct, frozen=True):
    """The recipe's error on rows that it was not fitted to."""

    split: str
    method: str
    rmse_mpa: float
    mae_mpa: float
    r2: float


class Provenance(Struct, frozen=True):
    """The data behind a model."""

    fingerprint: str
    rows: int
    studies: int
    credits: tuple[str, ...]
    basis: str
    simulated: bool = False


class Spread(Struct, frozen=True):
    """Where most of the training mixes lie in one quantity, and where nearly all do."""

    usual: Interval
    widest: Interval


class RealMixes(Struct, frozen=True):
    """A summary of the training mixes, which keeps a design among mixes like them."""

    mixes: int
    water_per_superplasticizer: float  # the kilograms of water that a kilogram of it saves
    spreads: dict[str, Spread]  # by the names in design/quantities.py


class Probe(Struct, frozen=True):
    """A made-up row and the answer that the graph must give. None is an empty cell."""

    features: tuple[float | None, ...]
    strength_mpa: float | None


class Metadata(Struct, frozen=True):
    """Everything that the model file says about itself."""

    format_version: int
    checksum: str
    task: str
    summary: str
    recipe: str
    inputs: tuple[Input, ...]
    derived: tuple[Derived, ...]
    bounds: Bounds
    site_prior: SitePrior
    error: HeldOutError
    data: Provenance
    versions: dict[str, str]
    background: tuple[tuple[float | None, ...], ...]
    stages: dict[str, str]
    probes: tuple[Probe, ...]
    real_mixes: RealMixes | None = None  # only a model of mixes has it, from version 2
    site_layout: SiteLayout | None = None  # from version 3
    required_any: tuple[str, ...] = ()  # a row needs at least one of these inputs, from version 3

    def __post_init__(self) -> None:
        task = TASKS.get(self.task)
        if task and not {entry.name for entry in self.inputs} <= {c.name for c in task.inputs}:
            raise ValueError(f"its inputs are not those of the task {self.task}")
        if not set(self.required_any) <= {entry.name for entry in self.inputs}:
            raise ValueError("it requires an input that it does not have")
        if not self.probes or {len(row) for row in self.background} != {len(self.inputs)}:
            raise ValueError("its probes or background rows are missing")

    @property
    def input_names(self) -> list[str]:
        return [entry.name for entry in self.inputs]

    @property
    def layout(self) -> SiteLayout:
        """That of its site values, whatever the file's version."""
        return self.site_layout or released_layout(self.task, self.input_names)
