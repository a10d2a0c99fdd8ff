"""The `fines` set: series of mixes in which recycled sand replaces natural sand."""

import csv
from typing import NamedTuple

import numpy as np

from pulsecrete.core.api import Flags, Floats, Ints
from pulsecrete_train.data.named import NAMED_SETS

RESERVED_SERIES = (
    *(2, 8, 19, 22, 43, 48, 53, 57, 61, 65, 77),
    *(78, 79, 80, 82, 84, 85, 99, 106, 113, 115, 119),
)
_NEW_SERIES_KG = 15  # of binder, from one row to the next
_HEADERS = {
    "cement": "Cement (Kg/m3)",
    "addition": "MA(Kg/m3)",  # of an unstated kind
    "water": "Water (Kg/m3)",
    "nfa": "FA(Kg/m3)",
    "rfa": "RFA(Kg/m3)",
    "nca": "CA(kg/m3)",
    "rca": "RCA (Kg/m3)",
    "admixture": "CHA(Kg/m3)",
}


class Fines(NamedTuple):
    """One entry per mix. It names no age and no specimen, so only its ratios of strengths hold."""

    amounts: dict[str, Floats]
    measured: Floats
    series: Ints

    def take(self, rows: Ints | Flags) -> "Fines":
        amounts = {name: values[rows] for name, values in self.amounts.items()}
        return Fines(amounts, self.measured[rows], self.series[rows])

    def share(self, recycled: str, natural: str) -> Floats:
        total = self.amounts[recycled] + self.amounts[natural]
        return self.amounts[recycled] / np.maximum(total, 1)


def load_fines() -> Fines:
    """Without the reserved series, and without the rows that repeat an earlier one."""
    named = NAMED_SETS["fines"]
    with named.locate().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    def column(header: str) -> Floats:
        return np.array([row[header] for row in rows], dtype=float)

    amounts = {name: column(header) for name, header in _HEADERS.items()}
    if "series" in rows[0]:  # a copy that lacks some rows must say which series the others are of
        series = column("series").astype(int)
    else:
        changes = np.abs(np.diff(amounts["cement"] + amounts["addition"])) > _NEW_SERIES_KG
        series = np.concatenate([[0], np.cumsum(changes)])
    fines = Fines(amounts, column(named.target), series).take(~np.isin(series, RESERVED_SERIES))
    table = np.column_stack([*fines.amounts.values(), fines.measured])
    return fines.take(np.sort(np.unique(table, axis=0, return_index=True)[1]))
