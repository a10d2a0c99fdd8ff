"""How the commands word notes: with the columns' own names, and advice that names options."""

from dataclasses import replace
from typing import Any

from pulsecrete.notes import Voice
from pulsecrete.output.scale import Scale


def voice_in(unit: str) -> Voice:
    """The commands' voice, with strengths in a unit."""
    return replace(VOICE, scale=Scale(unit))


def _map_or_ignore(header: str, name: str) -> str:
    return (
        f'rename it, say what it is with --column "{header}={name}", '
        f'or pass it through with --ignore "{header}"'
    )


def _another_rule(note: Any) -> str:
    if note.other_rules:
        return f"check its size, or give --rule {note.other_rules[0]}"
    return note.advice(VOICE)


VOICE = Voice(
    own_advice={
        "AmbiguousNumber": lambda _: "retype it, or give --decimal point or --decimal comma",
        "SeveralSheets": lambda _: "choose with --sheet",
        "MissingColumns": lambda _: (
            "rename one, map it with --column HEADER=NAME, or give one value as name=value"
        ),
        "TwoMeanings": lambda note: _map_or_ignore(note.header, note.columns[0]),
        "NearMiss": lambda note: _map_or_ignore(note.header, note.suggestion),
        "UnknownIngredient": lambda note: _map_or_ignore(note.header, "NAME"),
        "Percentage": lambda note: f'convert it, or pass it through with --ignore "{note.header}"',
        "ForeignUnit": lambda note: (
            "convert its values, or give their unit with "
            f'--column "{note.header}={note.suggestion}"'
        ),
        "TwoColumns": lambda _: "remove one, or pass it through with --ignore",
        "NoShape": lambda _: "give both, or give no length and state --basis cylinder or cube",
        "NoFactor": _another_rule,
        "NoLocations": lambda _: 'say which column does, with --column "HEADER=location"',
        "SeveralRegions": lambda _: "choose one with --region",
        "SeveralTransmissions": lambda _: "choose one with --transmission",
        "AnotherModel": lambda note: (
            f"refit its cores with `pulsecrete calibrate MODEL {note.path} --out NEW.json`"
        ),
    }
)
