"""Conventional results, from cores and the site line alone. No model is used here."""
