"""What a verification finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pulsecrete.core.api import Floats, Scale

STATUS = "status"
Pairs = Mapping[str, tuple[Floats, Floats]]  # by output: what is expected, and what was found
# Far outside the data, a bound can be so large that float32 does not hold it to the tolerance.
_LARGEST_REAL_MPA = 200


@dataclass(frozen=True)
class Comparison:
    """One kind of rows, and the worst output of its worst row.

    A number against NaN is an infinite difference, and so is another status.
    """

    kind: str
    rows: int
    failures: int
    difference: float
    inputs: dict[str, float]
    original: float
    exported: float
    output: str

    @classmethod
    def of(
        cls, kind: str, names: Sequence[str], rows: Floats, pairs: Pairs, tolerance: float
    ) -> Self:
        differences = np.array([_differences(name, *pair) for name, pair in pairs.items()])
        fails = differences > tolerance
        # An output that fails spoils those after it, so the first is the one to name.
        named = fails.any(axis=1).argmax() if fails.any() else differences.max(axis=1).argmax()
        output, worst = list(pairs)[named], int(differences[named].argmax())
        original, exported = pairs[output]
        return cls(
            kind=kind,
            rows=len(rows),
            failures=int(fails.any(axis=0).sum()),
            difference=float(differences[named, worst]),
            inputs=dict(zip(names, rows[worst].tolist(), strict=True)),
            original=float(original[worst]),
            exported=float(exported[worst]),
            output=output,
        )

    def summary(self, scale: Scale) -> dict[str, Any]:
        return {
            "rows_checked": self.kind,
            "rows": self.rows,
            "past_tolerance": self.failures,
            scale.name("worst_mpa"): f"{scale.value(self.difference):.2g}",
        }


def _differences(output: str, expected: Floats, found: Floats) -> Floats:
    if output == STATUS:
        return np.where(expected == found, 0.0, np.inf)
    with np.errstate(invalid="ignore"):
        gaps = np.abs(expected - found) / np.maximum(expected / _LARGEST_REAL_MPA, 1)
    agree = (expected == found) | (np.isnan(expected) & np.isnan(found))
    return np.where(agree, 0.0, np.nan_to_num(gaps, nan=np.inf, posinf=np.inf))


@dataclass(frozen=True)
class Verification:
    """All comparisons and, for a failing file of ours, the first stage that differs."""

    comparisons: list[Comparison]
    tolerance: float
    first_stage: str | None = None
    sides: tuple[str, str] = ("original", "ONNX")

    @property
    def worst(self) -> Comparison:
        return max(self.comparisons, key=lambda comparison: comparison.difference)

    @property
    def passed(self) -> bool:
        return self.worst.difference <= self.tolerance

    def describe(self, scale: Scale | None = None) -> str:
        worst, scale = self.worst, scale or Scale()
        inputs = ", ".join(f"{name}={value!r}" for name, value in worst.inputs.items())
        numbers = (worst.original, worst.exported)
        values = [f"{scale.value(number):.6f} {scale.unit}" for number in numbers]
        difference = f"differs by {scale.value(worst.difference):.2g} {scale.unit}"
        if worst.output == STATUS:
            values, difference = [f"{number:g}" for number in numbers], "has another status"
        text = (
            f"{'PASSED' if self.passed else 'FAILED'}: the worst row {difference}, "
            f"and the tolerance is {scale.value(self.tolerance):g} {scale.unit}.\n"
            f"Worst row ({worst.kind}): {inputs}\n"
            f"  {scale.name(worst.output)}: "
            f"{self.sides[0]} {values[0]}, {self.sides[1]} {values[1]}"
        )
        if self.first_stage:
            text += f"\nFirst stage that differs: {self.first_stage}"
        return text
