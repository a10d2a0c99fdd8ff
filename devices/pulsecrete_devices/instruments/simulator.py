"""A made-up instrument, for a first try and for tests. It imitates no vendor's protocol."""

import math
import random
from collections.abc import Iterator

ROWS, COLUMNS = "ABCDE", 8
PATH_MM = 300
VOID = "D6"


def simulated_lines(seed: int = 0) -> Iterator[str]:
    """A wall's grid as `location,path_mm,time_us`, with a weak patch around one void."""
    scatter = random.Random(seed)
    for row, letter in enumerate(ROWS):
        for column in range(1, COLUMNS + 1):
            name = f"{letter}{column}"
            patch = 620 * math.exp(-((row - 3) ** 2 + (column - 6) ** 2) / 4)
            velocity = 1700 if name == VOID else 4480 - 45 * row - patch + scatter.gauss(0, 45)
            yield f"{name},{PATH_MM},{1000 * PATH_MM / velocity:.1f}\r\n"
