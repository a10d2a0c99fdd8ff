"""Where fits run: on which processors, and how many at a time."""
