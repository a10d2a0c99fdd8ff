"""A plant's batches: what names one, and its early result."""

from pulsecrete.core.columns import MEASURED, Column, age, label

BATCH = label("batch", "batch id, batch no, batch number, batch ref")
USUAL_EARLY_DAYS = 7.0
EARLY_STRENGTH = Column(
    "early_mpa",
    "MPa",
    "early strength, measured on this very batch",
    MEASURED.limits,
    aliases="early, early strength, early result",
    changes_strength=False,
)
EARLY_AGE = Column(
    "early_age_days",
    "days",
    "age of the early strength",
    age("unknown").limits,
    aliases="early age",
    changes_strength=False,
)
