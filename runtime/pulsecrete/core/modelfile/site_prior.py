"""The part of a model file's metadata from which a calibration starts."""

from collections.abc import Iterable

from msgspec import Struct, field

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

    def __post_init__(self) -> None:
        by_term = (self.centres, self.mean, self.lowest, self.highest, self.covariance)
        if {len(row) for row in (*by_term, *self.covariance)} != {len(self.terms)}:
            raise ValueError("its site prior does not have one entry per term")
        if {len(z) for z in (*self.tails(False), *self.tails(True))} != {len(self.cores)}:
            raise ValueError("its site prior does not have bounds for each number of cores")

    def tails(self, with_rebound: bool) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The 5% and the 95% points, in standard deviations, for each entry of `cores`."""
        if with_rebound and self.rebound_lower_z:
            return self.rebound_lower_z, self.rebound_upper_z
        return self.lower_z, self.upper_z
