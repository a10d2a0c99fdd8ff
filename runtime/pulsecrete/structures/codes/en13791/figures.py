"""The method's numbers."""

import math

FEWEST_CORES, FEWEST_SMALL_CORES = 8, 12
LARGE_DIAMETER_MM, SMALL_DIAMETER_MM = 75, 50
WIDTHS_OF_AGGREGATE = 3
MOST_EXTRAPOLATION_MPA = 4.0
LEAST_VARIATION = 0.08
SHARE_IN_SITU = 0.85  # of the specified strength, which concrete in place must reach
K = {math.inf: 1.64, 30: 1.73, 20: 1.76, 16: 1.81, 12: 1.87, 10: 1.92, 8: 2.00}
MARGINS_MPA = {20: 4, 16: 3, 12: 2, -math.inf: 1}  # by the lowest strength
GRUBBS_LEVEL, GRUBBS_PASSES = 0.01, 2
SMALL_REGION_M3, SMALL_REGION_CORES, SMALL_REGION_RANGE = 30, 3, 0.15
