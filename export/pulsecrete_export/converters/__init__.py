"""Fitted estimators to graph nodes. Every converter takes and gives a float64 matrix."""

from pulsecrete_export.converters import ensembles, formulas, parts, steps
from pulsecrete_export.converters.dispatch import convert

__all__ = ["convert", "ensembles", "formulas", "parts", "steps"]
