"""What a verification finds."""

from dataclasses import dataclass
from typing import Any

from pulsecrete.output.scale import Scale


@dataclass(frozen=True)
class Comparison:
    """One kind of rows, and its worst row. A number against NaN is an infinite difference."""

    kind: str
    rows: int
    failures: int
    difference: float
    inputs: dict[str, float]
    original: float
    exported: float

    def summary(self, scale: Scale) -> dict[str, Any]:
        return {
            "rows_checked": self.kind,
            "rows": self.rows,
            "past_tolerance": self.failures,
            scale.name("worst_mpa"): f"{scale.value(self.difference):.2g}",
        }


@dataclass(frozen=True)
class Verdict:
    """All comparisons and, for a failing file of ours, the first stage that differs."""

    comparisons: list[Comparison]
    tolerance: float
    first_stage: str | None = None

    @property
    def worst(self) -> Comparison:
        return max(self.comparisons, key=lambda comparison: comparison.difference)

    @property
    def passed(self) -> bool:
        return self.worst.difference <= self.tolerance

    def describe(self) -> str:
        worst = self.worst
        inputs = ", ".join(f"{name}={value!r}" for name, value in worst.inputs.items())
        text = (
            f"{'PASSED' if self.passed else 'FAILED'}: the worst row differs by "
            f"{worst.difference:.2g} MPa, and the tolerance is {self.tolerance:g}.\n"
            f"Worst row ({worst.kind}): {inputs}\n"
            f"  original {worst.original:.6f} MPa, ONNX {worst.exported:.6f} MPa"
        )
        if self.first_stage:
            text += f"\nFirst stage that differs: {self.first_stage}"
        return text
