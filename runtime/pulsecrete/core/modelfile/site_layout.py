"""The part of a model file's metadata that fixes the layout of its site values."""

from collections.abc import Collection

from msgspec import Struct


class SiteLayout(Struct, frozen=True):
    """With the model's inputs and site terms, it gives the size of every part."""

    takes_rebound: bool = False  # so there is a second fit, for rows with a rebound number
    coordinates: tuple[str, ...] = ()  # of a mix, in order. Only a model of mixes has any.
    anchors: int = 0  # the most inducing points of a plant's Gaussian process
    axes: int = 0  # the highest rank of the variance that a plant's results explain

    def __post_init__(self) -> None:
        if self.coordinates and min(self.anchors, self.axes) < 1:
            raise ValueError("its layout has no room for a plant's results")


# Files of version 1 and 2 rely on it, so it must never be edited.
_RELEASED_FOR_MIXES = SiteLayout(
    coordinates=(
        "binder",
        "fly ash",
        "slag",
        "silica fume",
        "superplasticizer",
        "rca share",
        "rfa share",
        "sand share",
        "aggregate",
    ),
    anchors=256,
    axes=128,
)


def released_layout(task: str, inputs: Collection[str]) -> SiteLayout:
    """The layout of a file of version 1 or 2, which states none."""
    if task == "rac":
        return _RELEASED_FOR_MIXES
    return SiteLayout(takes_rebound=task == "upv" and "rebound" in inputs)
