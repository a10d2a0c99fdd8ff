"""A plant's batches: what names one, and its early result."""

from pulsecrete.core.columns import MEASURED, Column, age, label

BATCH = label("batch")
USUAL_EARLY_DAYS = 7.0
EARLY_STRENGTH = Column(
    "early_mpa", "MPa", "early strength, measured on this very batch", MEASURED.limits
)
EARLY_AGE = Column("early_age_days", "days", "age of the early strength", age("unknown").limits)
