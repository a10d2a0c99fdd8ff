"""The methods' numbers."""

# ASTM C805
IMPACTS, FURTHEST_FROM_MEAN, MOST_DROPPED = 10, 6, 2

# ACI 318, as shares of the specified strength
FEWEST_FOR_VERDICT, SHARE_OF_MEAN, SHARE_OF_LOWEST = 3, 0.85, 0.75

# ACI 562
FEWEST_CORES = 2
REDUCTION, DEVIATES, VARIANCE_OF_FACTORS = 0.9, 1.28, 0.0015
KC = {2: 2.40, 3: 1.47, 4: 1.28, 5: 1.20, 6: 1.15, 8: 1.10, 10: 1.08, 12: 1.06, 16: 1.05}
KC |= {20: 1.03, 25: 1.02}
DIAMETER_FACTORS = {50: 1.06, 100: 1.00, 150: 0.98}  # by the diameter in mm
MOISTURE_FACTORS = {"soaked": 1.09, "dried": 0.96}
