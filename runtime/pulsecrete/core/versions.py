"""Every stored format carries a version."""

from pulsecrete.core.errors import PulsecreteError


def refuse_newer(what: str, found: int, known: int, error: type[PulsecreteError]) -> None:
    """Stop on a file that a later release wrote."""
    if found > known:
        raise error(
            f"{what} has format version {found}, and this Pulsecrete reads up to {known}. "
            "Upgrade Pulsecrete."
        )
