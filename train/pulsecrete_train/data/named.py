"""The public data sets: where they are, whose they are, and how their columns read."""

import csv
import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pulsecrete.core.api import InputError

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class NamedSet:
    """A public table, pinned to one commit of the repository that holds it."""

    name: str
    file_name: str
    url: str
    sha256: str | None  # None where only the commit pins it
    credit: str
    basis: str
    target: str
    constants: dict[str, str] = field(default_factory=dict)
    # A yes-or-no input -> the header of a column of text, and the word in it that means yes.
    flags: dict[str, tuple[str, str]] = field(default_factory=dict)
    # Header -> input, where the headers do not speak for themselves. No other column is then read.
    headers: dict[str, str] = field(default_factory=dict)
    # The studies that list each specimen twice: with its rebound number, and then with a Q value.
    repeats_with_q: tuple[str, ...] = ()
    only_for: str = ""  # all that it can support, if a model may not be trained on it

    def locate(self) -> Path:
        """The file in PULSECRETE_DATA where that is set, else the checked, cached download."""
        if folder := os.environ.get("PULSECRETE_DATA"):
            path = Path(folder) / self.file_name
            if not path.is_file():
                raise InputError(f"PULSECRETE_DATA is {folder}, which has no {self.file_name}.")
            return path
        import pooch

        store = os.environ.get("PULSECRETE_CACHE") or pooch.os_cache("pulsecrete")
        try:
            return Path(pooch.retrieve(self.url, self.sha256, self.file_name, store))
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot get the {self.name} data from {self.url}: {error}\n"
                f"To work offline, put {self.file_name} in a folder and set PULSECRETE_DATA to it."
            ) from error


NAMED_SETS = {
    "upv": NamedSet(
        "upv",
        "upv.csv",
        f"{_GITHUB}/bma114/upv-compressive-strength-predictions/"
        "1e1d90d1f7118986ff469951cf013b467ffcb6d7/UPV%20Data.csv",
        "fd353a5942fcce8932eb6e63831a707e3c3fd916603727d18b51f2daa0e7cf85",
        "Matthews, Allaix, Wijte and Vullings, doi 10.1016/j.ndteint.2025.103549 (Apache-2.0)",
        "150 x 300 mm cylinder",
        target="fc_cyl",
        flags={"in_situ": ("Specimen_Type", "In-situ")},
    ),
    "sonreb": NamedSet(
        "sonreb",
        "sonreb.csv",
        f"{_GITHUB}/zhangwenstat-afk/variable-importance/"
        "a686596a09b073c3b8f064c82f6ca852f8574df1/realdata/data/sonreb.csv",
        None,
        "Matthews, Allaix, Wijte and Vullings, doi 10.5281/zenodo.15392443 (CC BY 4.0)",
        "150 x 300 mm cylinder",
        target="Y",
        flags={"in_situ": ("ndt_type", "In-situ")},
        headers={
            "study": "study",
            "Vp": "velocity_m_s",
            "RN": "rebound",
            "upv_test": "transmission",
            "age": "age_days",
            "agg": "max_aggregate_mm",
            "wc": "water_cement_ratio",
            "fd": "design_strength_mpa",
        },
        repeats_with_q=("craeye", "gunes"),
    ),
    "rac": NamedSet(
        "rac",
        "rac.csv",
        f"{_GITHUB}/kevinharperr/concrete-mix-database/"
        "09c3167493b897be7470151ca59ffd7a06be3432/etl/ds3.csv",
        "37ae405614da4c8caf3f6fdb37eb4955253159c790e40dc6634b12a1cd420131",
        "Published tests, compiled by Phoeuk and Kwon (2023); the copy states no licence",
        "100 x 200 mm cylinder",
        target="CS fck (mpa)",
    ),
    "fines": NamedSet(
        "fines",
        "fines.csv",
        f"{_GITHUB}/hamza19901990/self-compacting-concrete/"
        "18a7e631422bf668c65f295a55b12be17c6f327f/mars3%20(1).csv",
        "64f507fb2e9c023cf05cf4cfeda8953a84c1d0ae922b244968692dc836ad94bf",
        "Self-compacting mixes, from hamza19901990/self-compacting-concrete on GitHub; "
        "the copy names no source and states no licence",
        "unstated",
        target="fck (MPa)",
        only_for="the effect of replacing sand",
    ),
    "yeh": NamedSet(
        "yeh",
        "yeh.xls",
        f"{_GITHUB}/aamini/evidential-deep-learning/d1d8e395fb083308d14fa92c5ce766e97b2a066a/"
        "neurips2020/data/uci/concrete/Concrete_Data.xls",
        "710076c66b9ca3f8050e7942f3dcbdbe04013534daeb0077ffd3079a52d8e0c4",
        "I-Cheng Yeh, Cement and Concrete Research 28(12), 1998; free reuse with this notice",
        "cylinder",
        target="Concrete compressive strength(MPa, megapascals)",
        constants={"rca": "0"},
    ),
}


class Study(NamedTuple):
    """The laboratory behind a citation. A reserved one has no fold, and is never trained on."""

    name: str
    fold: int | None


@cache
def studies_by_citation(set_name: str) -> dict[str, Study]:
    """A named set's citations, with those of one laboratory merged."""
    with (Path(__file__).parent / "studies.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["table"] == set_name]
    studies = {}
    for row in rows:
        fold = None if row["reserved"] == "true" else int(row["fold"])
        studies[row["citation"]] = Study(row["study"], fold)
    return studies
