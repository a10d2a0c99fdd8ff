"""Characteristic in-situ strength, following the method of EN 13791:2019.

The rules come from second-hand sources. The limits on the site line's use, and the level of the
outlier test, are unconfirmed.
"""
