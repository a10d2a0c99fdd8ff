"""Formulas that the manual offers to programs."""
