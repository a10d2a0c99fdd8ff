"""The strength classes of EN 206."""

# EN 206's classes: the cube strength of each, by its cylinder strength.
CLASSES = {8: 10, 12: 15, 16: 20, 20: 25, 25: 30, 30: 37, 35: 45, 40: 50, 45: 55, 50: 60}
CLASSES |= {55: 67, 60: 75, 70: 85, 80: 95, 90: 105, 100: 115}
LIGHTWEIGHT_CLASSES = {8: 9, 12: 13, 16: 18, 20: 22, 25: 28, 30: 33, 35: 38, 40: 44, 45: 50}
LIGHTWEIGHT_CLASSES |= {50: 55, 55: 60, 60: 66, 70: 77, 80: 88}
