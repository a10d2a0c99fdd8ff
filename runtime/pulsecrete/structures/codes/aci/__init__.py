"""US practice: cores by ASTM C42, impacts by ASTM C805, ACI 318's verdict and ACI 562's strength.

The rules come from second-hand sources. ACI 562's formula and its factors are unconfirmed.
"""
