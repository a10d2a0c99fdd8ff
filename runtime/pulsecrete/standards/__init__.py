"""Formulas of the field that need no model and no survey."""
