"""A network's shape, apart from Keras, which is slow to import."""

from typing import NamedTuple

from pulsecrete.core.api import InputError

POOLINGS = ("flatten", "max", "average", "attention")


class Architecture(NamedTuple):
    """The layers of the LWAC paper's Table 3. No filters means no convolution."""

    filters: int = 32
    kernel: int = 3
    recurrent: str | None = "gru"
    units: int = 12
    pooling: str = "flatten"
    dense: tuple[int, ...] = (36, 18, 9)
    penalty: float = 1e-4

    def check(self) -> None:
        """Stop on a setting that no network has."""
        if self.pooling not in POOLINGS:
            raise InputError(f"pooling is one of {', '.join(POOLINGS)}, not {self.pooling!r}.")
        if self.recurrent not in ("gru", "lstm", None):
            raise InputError(f"recurrent is gru, lstm or null, not {self.recurrent!r}.")

    def padding(self, width: int) -> int:
        """The zero columns that a table narrower than the kernel needs."""
        return max(self.kernel - width, 0) if self.filters else 0
