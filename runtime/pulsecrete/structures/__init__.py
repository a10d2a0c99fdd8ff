"""Surveys, cores, codes of practice, assessment and the report."""
