"""Quality grades by pulse velocity. They grade uniformity and soundness, not strength."""

from typing import NamedTuple

from pulsecrete.core.scale import Scale


class GradeTable(NamedTuple):
    title: str
    excellent_above: int  # in m/s
    from_velocity: dict[int, str]  # the other grades, the best first
    unconfirmed: str = ""  # what has no source

    def grade(self, velocity_m_s: float) -> str:
        """Empty for no velocity."""
        if velocity_m_s > self.excellent_above:
            return "excellent"
        return next((name for low, name in self.from_velocity.items() if velocity_m_s >= low), "")

    def bands(self, scale: Scale) -> str:
        *graded, (_, worst) = self.from_velocity.items()
        middle = ", ".join(f"{name} from {scale.amount(low, 'm/s', ',')}" for low, name in graded)
        excellent = scale.measure(self.excellent_above, "m/s", ",")
        return f"excellent above {excellent}, {middle}, and {worst} below"


_AMENDMENT = "that this table of grades is Amendment 1 of IS 516"
GRADE_TABLES = {
    "is516": GradeTable(
        "IS 516 Part 5/Sec 1:2018", 4400, {3750: "good", 3000: "doubtful", 0: "poor"}
    ),
    "is516-to-m25": GradeTable(
        "IS 516 Amendment 1, up to M25", 4500, {3500: "good", 0: "doubtful"}, _AMENDMENT
    ),
    "is516-above-m25": GradeTable(
        "IS 516 Amendment 1, above M25", 4500, {3750: "good", 0: "doubtful"}, _AMENDMENT
    ),
    "is13311": GradeTable(
        "IS 13311-1:1992 (superseded)", 4500, {3500: "good", 3000: "medium", 0: "doubtful"}
    ),
}
