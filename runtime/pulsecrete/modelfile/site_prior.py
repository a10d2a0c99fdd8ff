"""The part of a model file's metadata from which a calibration starts."""

from msgspec import Struct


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
    cores: tuple[int, ...]  # the numbers of cores at which the next two are given
    lower_z: tuple[float, ...]
    upper_z: tuple[float, ...]
    rebound_lower_z: tuple[float, ...] = ()  # the same, for a calibration with rebound numbers
    rebound_upper_z: tuple[float, ...] = ()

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
