"""A run, and the folder that stores it. See docs/training.md."""
