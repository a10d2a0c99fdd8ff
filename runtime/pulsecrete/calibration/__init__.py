"""Tie a model to one site with a few cores. docs/calibration.md has the method."""
