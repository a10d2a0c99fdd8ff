"""The arithmetic that sites, plants and training share. docs/calibration.md has the method."""
