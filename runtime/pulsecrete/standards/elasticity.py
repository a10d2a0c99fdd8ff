"""What elasticity theory says of a pulse velocity."""

import math


def dynamic_modulus_gpa(velocity_m_s: float, density_kg_m3: float, poisson: float = 0.2) -> float:
    """The dynamic modulus of elasticity, by the formula of ASTM C597."""
    return density_kg_m3 * velocity_m_s**2 * (1 + poisson) * (1 - 2 * poisson) / (1 - poisson) / 1e9


def shear_velocity_ratio(poisson: float = 0.2) -> float:
    """A shear wave's velocity over the pulse's. A reading this low may be a shear arrival."""
    return math.sqrt((1 - 2 * poisson) / (2 - 2 * poisson))
