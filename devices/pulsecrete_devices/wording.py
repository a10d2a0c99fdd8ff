"""Words that the commands, the page and the report share."""


def plural(count: float, noun: str) -> str:
    """Such as "1 core" or "3 cores"."""
    return f"{count:.0f} {noun}{'' if count == 1 else 's'}"
