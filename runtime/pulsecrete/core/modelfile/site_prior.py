"""The part of a model file's metadata from which a calibration starts."""

from collections.abc import Iterable

from msgspec import Struct, field
from msgspec.structs import replace

_USUAL_LENGTH = 1.5
_USUAL_DRIFT_SD = {"site": 0.12, "age": 0.06, "water/binder": 0.1, "log estimate": 0.1}


class PlantPrior(Struct, frozen=True):
    """How a plant's mixes and batches differ from each other. Only a model of mixes uses it.

    The defaults hold for a model whose training data had too few studies to tell.
    """

    site_scale: float = 0.8  # of the site prior's deviations, as the drift explains some of them
    drift_sd: dict[str, float] = field(default_factory=_USUAL_DRIFT_SD.copy)  # by site term
    lengths: dict[str, float] = {}  # by a mix's coordinate: how far its drift carries
    batch_noise: float = 0.45  # what a batch's results share, over the site noise
    result_noise: float = 0.45  # and what each has of its own

    def __post_init__(self) -> None:
        sizes = (self.site_scale, self.batch_noise, self.result_noise)
        if min(*sizes, *self.drift_sd.values(), *self.lengths.values()) <= 0:
            raise ValueError("its prior for plants has a size that is not above zero")

    def lengths_of(self, coordinates: Iterable[str]) -> list[float]:
        return [self.lengths.get(name, _USUAL_LENGTH) for name in coordinates]


class ReboundAlone(Struct, frozen=True):
    """What differs for a row with a rebound number and no velocity.

    The site terms from `first_term` on are its own. It has zero in the others, as any other row
    has in these.
    """

    first_term: int
    noise_sd: float
    noise_exponent: float
    lower_z: tuple[float, ...]
    upper_z: tuple[float, ...]


class SitePrior(Struct, frozen=True):
    """How sites differ from the model: a normal prior on the coefficients of `site_terms`."""

    terms: tuple[str, ...]
    centres: tuple[float, ...]
    mean: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]
    lowest: tuple[float | None, ...]  # the limits that keep the model monotone
    highest: tuple[float | None, ...]
    noise_sd: float
    noise_exponent: float
    noise_spread: float  # the deviation of log noise between sites
    cores: tuple[int, ...]  # the numbers of cores, or of batches, at which the next two are given
    lower_z: tuple[float, ...]
    upper_z: tuple[float, ...]
    rebound_lower_z: tuple[float, ...] = ()  # the same, for a calibration with rebound numbers
    rebound_upper_z: tuple[float, ...] = ()
    plant: PlantPrior = field(default_factory=PlantPrior)
    rebound_alone: ReboundAlone | None = None  # from version 3

    def __post_init__(self) -> None:
        by_term = (self.centres, self.mean, self.lowest, self.highest, self.covariance)
        if {len(row) for row in (*by_term, *self.covariance)} != {len(self.terms)}:
            raise ValueError("its site prior does not have one entry per term")
        tails = [*self.tails(False), *self.tails(True)]
        if alone := self.rebound_alone:
            tails += [alone.lower_z, alone.upper_z]
            if not 0 < alone.first_term < len(self.terms):
                raise ValueError("its site prior has no terms for a rebound number alone")
        if {len(z) for z in tails} != {len(self.cores)}:
            raise ValueError("its site prior does not have bounds for each number of cores")

    def tails(self, with_rebound: bool) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The 5% and the 95% points, in standard deviations, for each entry of `cores`."""
        if with_rebound and self.rebound_lower_z:
            return self.rebound_lower_z, self.rebound_upper_z
        return self.lower_z, self.upper_z

    def own_terms(self, rebound_alone: bool = False) -> slice:
        """The site terms of a row with a velocity, or of one without."""
        first = self.rebound_alone.first_term if self.rebound_alone else len(self.terms)
        return slice(first, len(self.terms)) if rebound_alone else slice(0, first)

    def for_rows(self, rebound_alone: bool) -> "SitePrior":
        """With the noise and the tails of one kind of row, and with only its own terms' limits."""
        alone = self.rebound_alone
        if alone is None:
            return self
        own = range(len(self.terms))[self.own_terms(rebound_alone)]
        lowest, highest = (
            tuple(edge if index in own else None for index, edge in enumerate(edges))
            for edges in (self.lowest, self.highest)
        )
        prior = replace(self, lowest=lowest, highest=highest)
        if not rebound_alone:
            return prior
        return replace(
            prior,
            noise_sd=alone.noise_sd,
            noise_exponent=alone.noise_exponent,
            rebound_lower_z=alone.lower_z,
            rebound_upper_z=alone.upper_z,
        )
