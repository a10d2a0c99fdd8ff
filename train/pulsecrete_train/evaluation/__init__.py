"""Measure a recipe on rows that it has not seen."""
