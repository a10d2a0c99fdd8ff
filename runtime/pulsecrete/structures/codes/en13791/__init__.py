"""Characteristic in-situ strength, following the method of EN 13791:2019.

The rules come from second-hand sources. The level of the outlier test is unconfirmed.
"""
