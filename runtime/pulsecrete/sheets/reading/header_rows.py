"""Find a table's header among titles and notes."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.tasks.pulse import PATH, TIME, VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading.header_labels import Heading, KnownHeaders, has_number, join_header
from pulsecrete.sheets.reading.notes import SEVERAL_SHEETS
from pulsecrete.sheets.reading.numbers import is_number
from pulsecrete.sheets.reading.sources import Grid

_HEADER_WITHIN = 50  # rows that hold something


class _Score(NamedTuple):
    """How much a row looks like a header. Earlier fields count first."""

    known_names: int
    names: int
    fewer_longer_rows: int
    has_no_number: bool


class _Candidate(NamedTuple):
    score: _Score
    grid: Grid
    rows: list[tuple[int, list[str]]]
    position: int


def find_heading(
    grids: list[Grid], name: str, columns: tuple[Column, ...], renamed: Collection[str]
) -> Heading:
    """The header is the row, under any delimiter or on any sheet, that names most of `columns`."""
    known = KnownHeaders(columns, set(map(squash, renamed)))
    candidates = [c for grid in grids if (c := _best_row(grid, known))]
    if not candidates:
        if grids and any("".join(row).strip() for _, row in grids[0].rows()):
            raise InputError(f"{name} has no header. Put the columns' names in the first row.")
        raise InputError(f"{name} is empty.")
    best = max(candidates, key=lambda candidate: candidate.score)
    rivals = [
        str(c.grid.sheet)
        for c in candidates
        if c is best or (c.grid.sheet and _is_rival(c, best, known))
    ]
    if len(rivals) > 1:
        raise InputError(SEVERAL_SHEETS(name, tuple(rivals)))
    if "".join(best.rows[best.position][1]).count("\0") > 1:
        raise InputError(f"{name} is not a workbook, nor plain text. Save it as xlsx or CSV UTF-8.")
    return join_header(best.grid, best.rows, best.position, known)


def _best_row(grid: Grid, known: KnownHeaders) -> _Candidate | None:
    rows: list[tuple[int, list[str]]] = []
    with suppress(InputError):  # perhaps under this delimiter only; reading the rows reports it
        rows.extend(islice((i for i in grid.rows() if "".join(i[1]).strip()), _HEADER_WITHIN))
    candidates: list[_Candidate] = []
    for position, (_, row) in enumerate(rows):
        names = [cell for cell in row if cell.strip() and not is_number(cell)]
        too_long = sum(len(later) > len(row) for _, later in rows[position:])
        score = _Score(sum(map(known.knows, names)), len(names), -too_long, not has_number(row))
        if names and (score.known_names or not candidates or not has_number(row)):
            candidates.append(_Candidate(score, grid, rows, position))
    if not candidates:
        return None
    best = max(candidates, key=lambda candidate: candidate.score)
    # An earlier table must not be skipped as a title. Reading on from it finds the later one.
    return next(c for c in candidates if c is best or _is_rival(c, best, known))


def _is_rival(other: _Candidate, best: _Candidate, known: KnownHeaders) -> bool:
    """Whether another row also heads readings, rather than notes or an instrument's settings."""
    row = other.rows[other.position][1]
    under = [later for _, later in other.rows[other.position + 1 :]]
    if other.grid is best.grid:
        under = under[: max(best.position - other.position - 1, 0)]
    headed = {
        column
        for position, cell in enumerate(row)
        if any(has_number(later[position : position + 1]) for later in under)
        for column in known.meanings(cell)
    }
    named = {c for cell in best.rows[best.position][1] for c in known.meanings(cell)}
    required = {c for c in named | headed if c.empty == "required" or c.name == VELOCITY.name}
    if other.grid is not best.grid:
        is_alike = other.score.known_names == best.score.known_names > 0 and not has_number(row)
        is_alike = is_alike and any(map(has_number, under))
        return is_alike or bool(required & headed) or len(headed) > 1
    essential = required or named & {PATH, TIME, REBOUND}
    return bool(essential) and essential <= headed and not has_number(row)
