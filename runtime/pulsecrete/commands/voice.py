"""How the commands word notes: with the columns' own names, and advice that names options."""

import re
from typing import Any

from msgspec.structs import replace

from pulsecrete.core.notes import Voice
from pulsecrete.core.scale import Scale
from pulsecrete.core.tasks.ingredients import SHARE_OF_BINDER
from pulsecrete.sheets.reading.notes import LIKELIEST_VALUES


def voice_in(unit: str) -> Voice:
    """The commands' voice, with strengths in a unit."""
    return replace(VOICE, scale=Scale(unit))


def _map_or_ignore(header: str, name: str) -> str:
    return (
        f'rename it, say what it is with --column "{header}={name}", '
        f'or pass it through with --ignore "{header}"'
    )


def _give_a_role(note: Any) -> str:
    ignore = f'--ignore "{note.header}"'
    if note.likely:
        return f'give --column "{note.header}={note.likely[0]}" if it is that, or else {ignore}'
    return f'give {ignore} if it cannot, or else say what it is with --column "{note.header}=NAME"'


def _convert_or_ignore(note: Any) -> str:
    ignore = f'or pass it through with --ignore "{note.header}"'
    if note.column not in SHARE_OF_BINDER or "%" not in note.header:
        return f"convert it, {ignore}"
    share = f'--column "{note.header}={note.column} (% of binder)"'
    return f"convert it, say what it is of with {share}, {ignore}"


def _map_or_give(note: Any) -> str:
    times = [name for name in note.headers if re.match(r"(?i)(transit )?t(ime)?[ _]?\d", name)]
    if len(times) > 1 and "velocity_m_s" in note.missing:
        return "give the path, and take shots across a row to `pulsecrete assess`"
    if sum(bool(re.match(r"(?i)(v|velocity|upv)[ _]?\d", header)) for header in note.headers) > 1:
        return "take shots across a row to `pulsecrete assess`"
    if usual := [
        f"{name}={cell}" for name, cell in LIKELIEST_VALUES.items() if name in note.missing
    ]:
        return f"add {' '.join(usual)} if that holds for every row, or give --column HEADER=NAME"
    return "rename one, map it with --column HEADER=NAME, or give one value as name=value"


def _another_rule(note: Any) -> str:
    if note.other_rules:
        return f"check its size, or give --rule {note.other_rules[0]}"
    return note.advice(VOICE)


VOICE = Voice(
    own_advice={
        "ambiguous_number": lambda _: "retype it, or give --decimal point or --decimal comma",
        "assumed_encoding": lambda _: "if its letters look wrong, give --encoding, such as cp1250",
        "several_sheets": lambda _: (
            "choose with --sheet, or with --cores-sheet or --survey-sheet for a second file"
        ),
        "missing_columns": _map_or_give,
        "two_meanings": lambda note: _map_or_ignore(note.header, note.columns[0]),
        "may_be_loads": lambda note: (
            f'if they are strengths, say so with --column "{note.header}=measured (MPa)"; '
            "if they are loads, say so in the header"
        ),
        "no_role": _give_a_role,
        "missing_unit": lambda note: f'say so with --column "{note.header}={note.suggestion}"',
        "total_beside_parts": lambda note: (
            f'give --ignore "{note.header}" and leave none of its parts out, '
            f'or if it includes none of them, give --column "{note.header}={note.header}"'
        ),
        "percentage": _convert_or_ignore,
        "foreign_unit": lambda note: (
            f"convert its values, or if they are in {note.unit} already, say so with "
            f'--column "{note.header}={note.suggestion}"'
        ),
        "two_columns": lambda _: "remove one, or pass it through with --ignore",
        "cube_or_core": lambda note: (
            "if it is converted already, pass the core's sizes through with --ignore; "
            f'if not, give --column "{note.header}=measured"'
        ),
        "gives_target_away": lambda note: (
            "leave them out with "
            + " ".join(f'--ignore "{name}"' for name in note.names)
            + ", or use --keep for one that is truly known before the test"
        ),
        "earlier_run": lambda _: "choose a new folder, or give --replace",
        "double_untried": lambda _: "give --precision single if your device then passes verify",
        "no_shape": lambda _: "give both, or give no length and state --basis cylinder or cube",
        "no_basis": lambda _: "give --basis cube or --basis cylinder",
        "early_needs_calibration": lambda _: "run `pulsecrete calibrate`, and give --site",
        "no_factor": _another_rule,
        "other_factors": lambda _: "for a result by ACI 318 and ACI 562, give --code aci",
        "not_astm_factors": lambda _: "leave out --rule",
        "no_locations": lambda _: 'say which column does, with --column "HEADER=location"',
        "several_regions": lambda _: "choose one with --region",
        "several_transmissions": lambda _: "choose one with --transmission",
        "not_calibration": lambda _: "for a table of results, run `pulsecrete calibrate` first",
        "another_model": lambda note: (
            f"refit it with `pulsecrete calibrate MODEL {note.path} --out NEW.json`"
        ),
    }
)
