"""Quality grades. They grade uniformity and soundness, not strength."""

GRADE_TABLE = "IS 13311-1:1992"


def quality_grade(velocity_m_s: float) -> str:
    if velocity_m_s > 4500:
        return "excellent"
    return "good" if velocity_m_s >= 3500 else "medium" if velocity_m_s >= 3000 else "doubtful"
