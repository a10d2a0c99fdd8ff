"""From readings to estimates, one row at a time."""
