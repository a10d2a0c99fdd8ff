"""Rows of inputs with their measured strengths."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from pulsecrete.core.api import Column, Flags, Floats, Ints, Provenance, Task, Texts, cols

UNSTATED_BASIS = "unstated"


@dataclass(frozen=True)
class Samples:
    """A training table. NaN is unknown, a category is its code, and "" is no name.

    `specimen` names what a row shares with others: its specimen, or else its mix or batch.
    """

    task: Task
    inputs: tuple[Column, ...]
    features: Floats
    measured: Floats
    study: Texts
    specimen: Texts
    basis: str = UNSTATED_BASIS
    credits: tuple[str, ...] = ()
    simulated: bool = False
    fold_of_study: dict[str, int] | None = None  # a named set's published folds

    def __len__(self) -> int:
        return len(self.measured)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @property
    def studies(self) -> int:
        return len(set(self.study) - {""})

    @property
    def has_rebound(self) -> Flags:
        """Which rows have a rebound number as an optional input."""
        if cols.REBOUND not in self.inputs:
            return np.zeros(len(self), dtype=bool)
        return ~np.isnan(self.features[:, self.inputs.index(cols.REBOUND)])

    def without_rebound(self) -> "Samples":
        """The same rows, with their rebound numbers unknown."""
        is_rebound = [column == cols.REBOUND for column in self.inputs]
        return replace(self, features=np.where(is_rebound, np.nan, self.features))

    def without_velocity(self) -> "Samples":
        """The same rows, with their velocities unknown."""
        is_velocity = np.equal(self.names, cols.VELOCITY.name)
        return replace(self, features=np.where(is_velocity, np.nan, self.features))

    def study_numbers(self) -> Ints:
        """A number for each row, shared by the rows of one study."""
        return np.unique(self.study, return_inverse=True)[1]

    def take(self, rows: Ints | Flags) -> "Samples":
        """Some of the rows."""
        return replace(
            self,
            features=self.features[rows],
            measured=self.measured[rows],
            study=self.study[rows],
            specimen=self.specimen[rows],
        )

    def fingerprint(self) -> str:
        """A hash of the values, whatever file or route they came by."""
        digest = hashlib.sha256("\0".join([*self.names, *self.study]).encode())
        numbers = np.column_stack([self.features, self.measured])
        # NaN has many bit patterns.
        digest.update(np.where(np.isnan(numbers), np.inf, numbers).astype("<f8").tobytes())
        return digest.hexdigest()

    def provenance(self) -> Provenance:
        return Provenance(
            self.fingerprint(), len(self), self.studies, self.credits, self.basis, self.simulated
        )


def rows_by_group(groups: Texts | Ints) -> list[Ints]:
    """The rows of each group, in the order of the groups' sorted names."""
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.split(np.argsort(numbers, kind="stable"), np.cumsum(sizes)[:-1])
