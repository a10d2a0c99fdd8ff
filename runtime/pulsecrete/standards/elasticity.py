"""What elasticity theory says of a pulse velocity."""

from pulsecrete.structures.elasticity import dynamic_modulus_gpa, shear_velocity_ratio

__all__ = ["dynamic_modulus_gpa", "shear_velocity_ratio"]
